package env

// Episode says how long an episode is.
type Episode struct {
	Users    int    `yaml:"users" auto:"AutoUsers" doc:"users that count in one episode; auto is 1000, and more in a large pool"`
	Warmup   int    `yaml:"warmup" auto:"AutoWarmup" doc:"users served before those that count; auto is 0, and more in a large pool"`
	MaxQueue int    `yaml:"max_queue" auto:"AutoMaxQueue" doc:"a training episode ends when so many wait, or in the task model are in the system; auto is 300, and there more in a large pool"`
	Rules    string `yaml:"rules" oneof:"standard classic" doc:"classic: reward 1000 - 20 x run time, and training episodes terminate"`

	// AutoUsers lets Users, while it is the default of 1000, grow with the number of
	// users that the pool serves at once. AutoWarmup does the same for a Warmup of 0,
	// and AutoMaxQueue, in the task model, for a MaxQueue of 300.
	AutoUsers    bool `yaml:"-" json:"-"`
	AutoWarmup   bool `yaml:"-" json:"-"`
	AutoMaxQueue bool `yaml:"-" json:"-"`
}

const defaultUsers, defaultMaxQueue = 1000, 300

// length is the number of users in an episode.
func (sc *Scenario) length(phase Phase) int {
	n := sc.settings.Episode.Warmup + sc.settings.Episode.Users
	if phase == Tuning && sc.rules.tasks { // a user takes many decisions, so tuning cannot afford a long stream
		return min(n, sc.settings.Episode.Warmup+sc.enoughUsers)
	}
	if sc.trace != nil && phase == Testing {
		return min(n, len(sc.trace.Times)-sc.trace.Split)
	}
	return n
}
