package env

// Policy chooses the head user's grant. Where there are several sites, or running
// locally is allowed, the user gets that grant where it costs least, as in
// [State.Place]. [Evaluate] calls a policy from several goroutines, unless it is a
// [Forker].
type Policy interface {
	Choose(*State) Grant
}

// Decider is a policy that chooses among options. It is asked through Decide, and
// never through Choose.
type Decider interface {
	Policy
	Decide(*State) Option
}

// Forker is a policy with memory or scratch space. Each episode gets a fork of
// its own.
type Forker interface {
	Policy
	Fork(Seed) Policy
}

// Decide asks any policy for the head user's option. Only its site and grant are sure to be set.
func Decide(p Policy, s *State) Option {
	if d, ok := p.(Decider); ok {
		return d.Decide(s)
	}
	g := p.Choose(s)
	if !s.mustPlace(g) {
		return Option{Grant: g}
	}
	return s.Place(g)
}

// PolicyFunc makes a function a policy.
type PolicyFunc func(*State) Grant

// Choose calls f.
func (f PolicyFunc) Choose(s *State) Grant { return f(s) }

// DeciderFunc makes a function a policy that chooses among options.
type DeciderFunc func(*State) Option

// Decide calls f.
func (f DeciderFunc) Decide(s *State) Option { return f(s) }

// Choose is the grant of f's option.
func (f DeciderFunc) Choose(s *State) Grant { return f(s).Grant }

// Local is the policy that runs every user on its device. [Evaluate] scores it as a
// yardstick even where queue.local does not give other policies that option. It
// fails on a user with a task that is pinned to the edge.
type Local struct{}

// Decide returns the option of running locally.
func (Local) Decide(s *State) Option { return s.Local() }

// Choose returns no grant.
func (Local) Choose(*State) Grant { return Grant{} }
