package env

// Policy chooses the head user's option. Only the option's site and grant count.
// [Evaluate] calls a policy from several goroutines, unless it is a [Forker].
type Policy interface {
	Decide(*State) Option
}

// Forker is a policy with memory or scratch space. Each episode gets a fork of
// its own.
type Forker interface {
	Policy
	Fork(Seed) Policy
}

// DeciderFunc makes a function a policy.
type DeciderFunc func(*State) Option

// Decide calls f.
func (f DeciderFunc) Decide(s *State) Option { return f(s) }

// PolicyFunc makes a policy of a function that chooses only a grant. The user gets that
// grant where it costs least.
type PolicyFunc func(*State) Grant

// Decide places the grant that f chooses.
func (f PolicyFunc) Decide(s *State) Option { return s.Place(f(s)) }

// Local is the policy that runs every user on its device. [Evaluate] scores it as a
// yardstick even where queue.local does not give other policies that option. It
// fails on a user with a task that is pinned to the edge.
type Local struct{}

// Decide returns the option of running locally.
func (Local) Decide(s *State) Option { return s.Local() }
