package server

import "encoding/json"

type jobState string

const (
	queued    jobState = "queued"
	granted   jobState = "granted"
	released  jobState = "released"
	cancelled jobState = "cancelled"
	expired   jobState = "expired"
	local     jobState = "local"
)

var jobStates = []jobState{queued, granted, released, cancelled, expired, local}

func (s jobState) ended() bool { return s != queued && s != granted }

// record is what the state file keeps of a job. Its JSON is part of the format.
type record struct {
	Number  int      `json:"number"` // in the order of arrival
	ID      string   `json:"id"`
	State   jobState `json:"state"`
	Version int      `json:"version"`
	Reason  string   `json:"reason,omitempty"`

	Key    string `json:"key,omitempty"`
	Digest string `json:"digest,omitempty"` // of what was asked under Key

	Name string `json:"name"`
	// Payload is the plan of a job that has one, and else a queued job's graph, so that
	// neither depends on the scenario of a later start.
	Payload json.RawMessage `json:"-"`

	Cores     int     `json:"cores,omitempty"`
	Bandwidth int     `json:"bandwidth,omitempty"`
	HoldTime  float64 `json:"hold_time,omitempty"` // as planned

	SubmittedAt float64 `json:"submitted_at"`
	GrantedAt   float64 `json:"granted_at,omitempty"`
	EndedAt     float64 `json:"ended_at,omitempty"`
	ExpiresAt   float64 `json:"expires_at,omitempty"`

	// Format 2 adds these, for deciding on arrival. They are all that a restart needs
	// to book the job again.
	Site          string  `json:"site,omitempty"`
	RunTime       float64 `json:"run_time,omitempty"`
	Size          float64 `json:"size,omitempty"` // see env.Profile.Size
	Deadline      float64 `json:"deadline,omitempty"`
	DeviceSpeed   float64 `json:"device_speed,omitempty"`
	LinkFactor    float64 `json:"link_factor,omitempty"`
	Inline        bool    `json:"inline,omitempty"`
	Awaited       bool    `json:"awaited,omitempty"` // its client has yet to say that it is ready
	ReadyAt       float64 `json:"ready_at,omitempty"`
	PlannedStart  float64 `json:"planned_start,omitempty"` // the first expected start
	ExpectedStart float64 `json:"expected_start,omitempty"`
}

// hasOption reports whether the job's client may know its site, its grant and its plan.
func (r *record) hasOption() bool { return r.Cores > 0 }

type job struct {
	record
	user        int // its ID in the dispatcher; 0 until it is there
	site        int
	graph       *planned // while it is queued, once it is planned
	planningErr error    // why it cannot be, after a restart
	bytes       int      // what it counts towards maxQueuedBytes
	watchers    []*watcher
	unsaved     bool
}

// watcher waits for a job to pass a version.
type watcher struct {
	after   int
	changed chan jobView // has room for the one answer
}

// jobView is a job as clients see it.
type jobView struct {
	ID            string          `json:"id"`
	State         jobState        `json:"state"`
	Version       int             `json:"version"`
	Reason        string          `json:"reason,omitempty"`
	Graph         string          `json:"graph"`
	Site          string          `json:"site,omitempty"`
	Cores         int             `json:"cores,omitempty"`
	Bandwidth     int             `json:"bandwidth,omitempty"`
	DeviceSpeed   float64         `json:"device_speed,omitempty"`
	LinkFactor    float64         `json:"link_factor,omitempty"`
	Deadline      float64         `json:"deadline,omitempty"`
	SubmittedAt   float64         `json:"submitted_at"`
	ReadyAt       *float64        `json:"ready_at,omitempty"`
	ExpectedStart *float64        `json:"expected_start,omitempty"`
	GrantedAt     float64         `json:"granted_at,omitempty"`
	EndedAt       float64         `json:"ended_at,omitempty"`
	Lease         *leaseView      `json:"lease,omitempty"`
	Plan          json.RawMessage `json:"plan,omitempty"`
}

type leaseView struct {
	ExpiresAt float64 `json:"expires_at"`
	ExpiresIn float64 `json:"expires_in"`
}

func (j *job) view(now float64) jobView {
	v := jobView{
		ID: j.ID, State: j.State, Version: j.Version, Reason: j.Reason, Graph: j.Name, Cores: j.Cores, Bandwidth: j.Bandwidth,
		Site: j.Site, DeviceSpeed: j.DeviceSpeed, LinkFactor: j.LinkFactor, Deadline: j.Deadline,
		SubmittedAt: j.SubmittedAt, GrantedAt: j.GrantedAt, EndedAt: j.EndedAt,
	}
	if j.Site != "" {
		v.ReadyAt, v.ExpectedStart = new(j.ReadyAt), new(j.ExpectedStart)
	}
	if j.hasOption() || j.State == local {
		v.Plan = j.Payload
	}
	if j.State == granted {
		v.Lease = &leaseView{j.ExpiresAt, j.ExpiresAt - now}
	}
	return v
}
