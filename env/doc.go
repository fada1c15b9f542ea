// Package env simulates offloading. Users arrive, each with a graph, and ask for a
// grant of cores and bandwidth from the pool of a site, which is an edge server or a
// cloud.
//
// A [Scenario] holds what does not change: the library, its tables, the sites and the
// arrival process. An [Env] plays episodes of it, and [Evaluate] plays many with a
// [Policy]. A [Dispatcher] is the queue without the simulated users and clock, for
// driving with real ones.
//
// Package tasks has the other model, in which a policy places each task and nothing is
// reserved. It shares the scenarios, users, outcomes and scores of this one, and
// [Settings.Model] says which of them a scenario is for.
//
// # Two ways of deciding
//
// There is one decision for each user. [Settings.OnArrival] says when it is made.
//
// At the head, there is one site with one first-come-first-served queue, and the policy
// chooses a [Grant] for the user who reaches its head. Every grant of the grid is legal:
// if it is not free, that user, and so the queue, waits until it is.
//
// On arrival, the policy chooses an [Option] for each user as it comes: a grant at any
// site or, if queue.local allows it, running locally. The site books the grant in its
// calendar, at the earliest time at which it fits beside the grants that are out and the
// users who come before it in queue.order. An option's wait and cost are therefore known
// when it is chosen. Without noise they come true under the orders fcfs and backfill,
// for the users within queue.depth. Under smallest and deadline a later user may push a
// booking back. After anything unplanned all waiting users are booked again, in order,
// but a user's option never changes.
//
// A [Policy] chooses among [State.Options]. A [PolicyFunc], which chooses only a grant, also
// works on arrival, where its grant is placed as [State.Place] does it.
//
// # Episodes
//
// [Env.Reset] starts an episode with an empty queue and full pools, and returns the state
// in which the first user is to be decided for. That user is [State.Head] in both ways of
// deciding. [Env.Step] gives it a grant, or [Env.Take] an option, and virtual time then
// runs on until the next decision. At equal times releases come first, then starts, and
// then arrivals.
//
// Truncated means that the episode was cut off and the returned state has a future,
// which a learner should bootstrap from. That happens after the episode's users, and in
// training when the queue reaches its limit. Terminated means that nothing follows, and
// only happens in training under the classic rules. After either, call Reset.
//
// Arrivals, graphs, kinds of user and noise come from the [Seed] alone, each from its own
// stream, so every policy meets the same users. A [State] shows no future arrival, and
// only planned times.
//
// # Cost and reward
//
// A user's cost is its response, which is its wait plus its run time. Its energy and a
// missed deadline add to that if the [Objective] gives them a weight.
//
// At the head, the reward is minus the sum of the user's cost without its wait and the
// integral of the number of waiting users, head included, until the next decision. An
// episode's rewards therefore add up to minus its users' total cost and what later users
// have waited by its end.
//
// On arrival, the reward is minus the rise, until the next decision, of the summed
// expected cost of all users decided so far. The last step serves those who still wait
// and settles the difference, so an episode's rewards add up to exactly minus its users'
// total cost. A user often starts some steps after its decision, and [Env.Served] then
// gives its true start.
package env
