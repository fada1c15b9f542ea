// Package env simulates an edge server: users arrive, each with a graph, and
// wait in one queue for a grant of cores and bandwidth from a shared pool.
//
// A [Scenario] holds what does not change: the library, its tables, the pool
// and the arrival process. An [Env] plays episodes of it, and [Evaluate] plays
// many with a [Policy].
//
// # The contract of Reset and Step
//
// [Env.Reset] starts an episode with an empty queue and a full pool, and returns
// the state in which the first user is at the head. [Env.Step] gives the head
// user a grant. Every grant of the grid is legal: if it is not free, that user,
// and so the queue, waits until it is. Step then runs virtual time on until the
// next user is at the head. Releases come before arrivals at equal times.
//
// The reward is minus the sum of the user's cost (its run time, unless energy
// has a weight) and the integral of the number of waiting users, head included,
// until the next decision. An episode's rewards therefore add up to minus its
// users' total response time and what later users have waited by its end.
//
// Truncated means that the episode was cut off and the returned state has a
// future, which a learner should bootstrap from. That happens after the
// episode's users, and in training when the queue reaches its limit. Terminated
// means that nothing follows, and only happens in training under the classic
// rules. After either, call Reset.
//
// Arrivals, graphs and noise come from the [Seed] alone, each from its own
// stream, so every policy meets the same users. A [State] shows no future.
package env
