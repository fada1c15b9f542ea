package env

// Grant is what one user gets from the pool.
type Grant struct {
	Cores     int
	Bandwidth int // in units
}

// Pool is what the edge server has to give.
type Pool struct {
	Cores          int     `yaml:"cores" doc:"cores of the edge server"`
	Bandwidth      int     `yaml:"bandwidth" doc:"units of link bandwidth"`
	MaxCores       int     `yaml:"max_cores" doc:"most cores in one grant"`
	MaxBandwidth   int     `yaml:"max_bandwidth" doc:"most units in one grant"`
	CorePrice      float64 `yaml:"core_price" doc:"price of one core for an hour (3600 units of time)"`
	BandwidthPrice float64 `yaml:"bandwidth_price" doc:"price of one unit of bandwidth for an hour"`
}

// Actions is the number of grants that a policy chooses from.
func (p Pool) Actions() int { return p.MaxCores * p.MaxBandwidth }

// Grant is the grant that an action, from 0 to Actions()-1, stands for.
func (p Pool) Grant(action int) Grant {
	return Grant{action/p.MaxBandwidth + 1, action%p.MaxBandwidth + 1}
}

// Action is the inverse of Grant. It is also the grant's index in a table.
func (p Pool) Action(g Grant) int { return (g.Cores-1)*p.MaxBandwidth + g.Bandwidth - 1 }

// Allows reports whether g is one of the pool's grants.
func (p Pool) Allows(g Grant) bool {
	return g.Cores >= 1 && g.Cores <= p.MaxCores && g.Bandwidth >= 1 && g.Bandwidth <= p.MaxBandwidth
}

// share is the part of the pool that g takes, by the resource it takes most of.
func (p Pool) share(g Grant) float64 {
	return max(float64(g.Cores)/float64(p.Cores), float64(g.Bandwidth)/float64(p.Bandwidth))
}
