package plan

import (
	"cmp"
	"fmt"
	"math"

	"github.com/allot-rl/allot/internal/check"
)

// Limits on the grid of grants.
const (
	maxGrant = 1000
	maxCells = 10_000
)

// Validate reports the first impossible setting, by its name in settings files.
func (p Planner) Validate() error {
	pf := p.Platform
	return cmp.Or(
		positive("platform.device_speed", pf.DeviceSpeed),
		positive("platform.edge_speed", pf.EdgeSpeed),
		positive("platform.link_speed", pf.LinkSpeed),
		notNegative("platform.device_cores", float64(pf.DeviceCores)),
		check.Words("platform.", pf),
		notNegative("platform.startup_delay", pf.StartupDelay),
		notNegative("platform.compute_power", pf.ComputePower),
		notNegative("platform.kappa", pf.Kappa),
		notNegative("platform.send_power", pf.SendPower),
		notNegative("platform.receive_power", pf.ReceivePower),
		notNegative("objective.energy_weight", p.EnergyWeight),
		checkGrid("pool.max_cores", p.MaxCores, "pool.max_bandwidth", p.MaxBandwidth),
	)
}

func positive(name string, x float64) error {
	if x > 0 && !math.IsInf(x, 0) {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be a finite number above 0", name, x)
}

func notNegative(name string, x float64) error {
	if x >= 0 && !math.IsInf(x, 0) {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be a finite number, 0 or more", name, x)
}

func checkGrid(coresName string, cores int, bandwidthName string, bandwidth int) error {
	switch {
	case cores < 1 || cores > maxGrant:
		return fmt.Errorf("%s is %d; it must be from 1 to %d", coresName, cores, maxGrant)
	case bandwidth < 1 || bandwidth > maxGrant:
		return fmt.Errorf("%s is %d; it must be from 1 to %d", bandwidthName, bandwidth, maxGrant)
	case cores*bandwidth > maxCells:
		return fmt.Errorf("%s × %s is %d grants; the limit is %d", coresName, bandwidthName, cores*bandwidth, maxCells)
	}
	return nil
}
