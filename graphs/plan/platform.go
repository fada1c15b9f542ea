package plan

import "math"

// Unlimited is the link speed at which data takes no time, and plans have no transfers.
const Unlimited = math.MaxFloat64

// Platform describes the device, the edge server and the link between them.
// The tags name and explain each field in settings files.
type Platform struct {
	DeviceSpeed  float64 `yaml:"device_speed" unit:"speed" doc:"work that one device core does in a unit of time"`
	EdgeSpeed    float64 `yaml:"edge_speed" unit:"speed" doc:"work that one edge core does in a unit of time"`
	DeviceCores  int     `yaml:"device_cores" zero:"unlimited" doc:"cores of a user's device, or unlimited"`
	Placement    string  `yaml:"placement" oneof:"auto edge device heft greedy" doc:"how unpinned tasks are placed"`
	Link         string  `yaml:"link" oneof:"serial parallel" doc:"serial carries one transfer at a time in each direction"`
	Hold         string  `yaml:"hold" oneof:"last-use run compute use" doc:"how long a grant is out of the pool"`
	LinkSpeed    float64 `yaml:"link_speed" unit:"link" zero:"auto" most:"unlimited" doc:"data that one unit of bandwidth carries in a unit of time (12.5MB/s, 100Mbit/s), auto or unlimited"`
	StartupDelay float64 `yaml:"startup_delay" unit:"time" doc:"time for which a grant is held but not yet usable"`
	ComputePower float64 `yaml:"compute_power" unit:"power" doc:"power of one busy device core, in watts"`
	Kappa        float64 `yaml:"kappa" json:",omitempty" zero:"none" doc:"makes a device core's power kappa x its speed cubed, in place of compute_power"`
	SendPower    float64 `yaml:"send_power" unit:"power" doc:"power of the device while it sends, in watts"`
	ReceivePower float64 `yaml:"receive_power" unit:"power" doc:"power of the device while it receives, in watts"`

	// Only the task model reads these. Plans leave them out.
	Latency       float64 `yaml:"latency" unit:"time" json:",omitempty" doc:"task model: time that anything takes between a device and a site, beyond its transfer"`
	BackhaulSpeed float64 `yaml:"backhaul_speed" json:",omitempty" unit:"link" zero:"auto" most:"unlimited" doc:"task model: data that passes between two sites in a unit of time; auto is 2 x max_bandwidth x link_speed"`
}

// CorePower is the power of one busy core of a device of that speed.
func (p *Platform) CorePower(speed float64) float64 {
	if p.Kappa > 0 {
		return p.Kappa * speed * speed * speed
	}
	return p.ComputePower
}

// HasDevice is false of a plain cluster: a platform that places every task on the
// edge and whose device draws no power. There, running locally is no choice.
func (p Platform) HasDevice() bool {
	return p.Placement != placeEdge || p.CorePower(p.DeviceSpeed)+p.SendPower+p.ReceivePower > 0
}

// HasLeadTime tells whether a user starts on its device before it takes its grant.
func (p Platform) HasLeadTime() bool { return p.Hold == holdUse }
