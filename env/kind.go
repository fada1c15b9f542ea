package env

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/allot-rl/allot/internal/check"
)

// Users says how users differ. Each draws one device speed, and one link factor for
// each site.
type Users struct {
	DeviceSpeed  []float64 `yaml:"device_speed" unit:"speed" zero:"auto" doc:"speeds of which each user draws one; auto is platform.device_speed"`
	LinkFactor   []float64 `yaml:"link_factor" zero:"auto" doc:"factors on the link's speed, of which each user draws one for each site; auto is 1"`
	SNR          *float64  `yaml:"snr_db" unit:"ratio" zero:"none" doc:"mean signal-to-noise ratio in dB; Rayleigh fading then gives the link factors, in bit/s/Hz"`
	FadingLevels int       `yaml:"fading_levels" doc:"equally likely link factors that fading is cut into"`
	Devices      int       `yaml:"devices" json:",omitempty" zero:"none" doc:"task model: lasting devices, whose cores and radio their users share; none gives each user its own"`
}

// The limits on kinds of user. The number of tables has a limit of its own.
const (
	maxDeviceSpeeds = 16
	maxLinkFactors  = 16
	maxDevices      = 100_000

	defaultFadingLevels = 3
)

func (u Users) validate() error {
	err := cmp.Or(
		validateList("users.device_speed", u.DeviceSpeed, maxDeviceSpeeds),
		validateList("users.link_factor", u.LinkFactor, maxLinkFactors),
		check.Between("users.fading_levels", cmp.Or(u.FadingLevels, defaultFadingLevels), 1, maxLinkFactors),
		check.Between("users.devices", cmp.Or(u.Devices, 1), 1, maxDevices),
	)
	switch {
	case err != nil || u.SNR == nil:
		return err
	case u.LinkFactor != nil:
		return errors.New("users.snr_db and users.link_factor both give the link factors; set only one")
	}
	return check.Between("users.snr_db", *u.SNR, -50, 100)
}

func validateList(key string, values []float64, most int) error {
	switch {
	case values != nil && len(values) == 0:
		return fmt.Errorf("%s is an empty list; give at least one number", key)
	case len(values) > most:
		return fmt.Errorf("%s has %d numbers; the limit is %d", key, len(values), most)
	}
	for _, x := range values {
		if err := check.Positive(key, x); err != nil {
			return err
		}
	}
	return nil
}

// Kind is one user's device and links. [Scenario.DeviceSpeed] and
// [Scenario.LinkFactor] read it. One that an [Env] drew holds until its next Reset.
type Kind struct {
	tables []uint8 // for each site, device × the number of link factors + its link factor's index
}

// kinds are the values that users draw from.
type kinds struct{ deviceSpeeds, linkFactors []float64 }

func (s Settings) kinds() kinds {
	k := kinds{s.Users.DeviceSpeed, s.Users.LinkFactor}
	if k.deviceSpeeds == nil {
		k.deviceSpeeds = []float64{s.Platform.DeviceSpeed}
	}
	switch {
	case s.Users.SNR != nil:
		k.linkFactors = rayleighLevels(*s.Users.SNR, cmp.Or(s.Users.FadingLevels, defaultFadingLevels))
	case k.linkFactors == nil:
		k.linkFactors = []float64{1}
	}
	return k
}

// count is the number of kinds that one site can meet.
func (k kinds) count() int { return len(k.deviceSpeeds) * len(k.linkFactors) }

func (k kinds) draw(rng *rand.Rand, into *Kind) {
	device := rng.IntN(len(k.deviceSpeeds))
	for site := range into.tables {
		into.tables[site] = uint8(device*len(k.linkFactors) + rng.IntN(len(k.linkFactors)))
	}
}

// rayleighLevels cuts Shannon's rate log₂(1 + γ) into n equally likely parts, and
// gives the mean of each. Under Rayleigh fading the signal-to-noise ratio γ is
// exponential, so its quantile u is −mean × ln(1 − u).
func rayleighLevels(meanDB float64, n int) []float64 {
	const nodes = 256 // of Gauss-Legendre quadrature; good to five digits
	mean := math.Pow(10, meanDB/10)
	rate := func(u float64) float64 { return math.Log2(1 - mean*math.Log1p(-u)) }
	levels := make([]float64, n)
	for i := range levels {
		level := float64(n) * quad.Fixed(rate, float64(i)/float64(n), float64(i+1)/float64(n), nodes, nil, 0)
		// Rounded, so that every processor plans the same tables.
		levels[i] = float64(float32(level))
	}
	return levels
}

// DeviceSpeeds lists the speeds that users draw from.
func (sc *Scenario) DeviceSpeeds() []float64 { return slices.Clone(sc.kinds.deviceSpeeds) }

// LinkFactors lists the factors that users draw from, for each site.
func (sc *Scenario) LinkFactors() []float64 { return slices.Clone(sc.kinds.linkFactors) }

// DeviceSpeed is the speed of a user's device.
func (sc *Scenario) DeviceSpeed(u User) float64 {
	return sc.kinds.deviceSpeeds[u.table(0)/len(sc.kinds.linkFactors)]
}

// LinkFactor is a user's factor on the speed of its link to a site.
func (sc *Scenario) LinkFactor(u User, site int) float64 {
	return sc.kinds.linkFactors[u.table(site)%len(sc.kinds.linkFactors)]
}

// table is the number of the user's kind among those that a site can meet.
func (u *User) table(site int) int {
	if u.Kind == nil {
		return 0
	}
	return int(u.Kind.tables[site])
}

// NearestKind is the kind whose listed values are nearest, by ratio, to a device's
// speed and its link factor to each site.
func (sc *Scenario) NearestKind(deviceSpeed float64, linkFactors []float64) (*Kind, error) {
	if len(linkFactors) != len(sc.sites) {
		return nil, fmt.Errorf("there are %d link factors for %d sites", len(linkFactors), len(sc.sites))
	}
	if err := cmp.Or(check.Positive("the device speed", deviceSpeed), validateList("a link factor", linkFactors, maxSites)); err != nil {
		return nil, err
	}
	k := &Kind{tables: make([]uint8, len(sc.sites))}
	for site, factor := range linkFactors {
		k.tables[site] = sc.kinds.nearest(0, deviceSpeed, factor)
	}
	return k, nil
}

// nearest is the table of the listed values that are nearest to a device speed and a
// link factor. Where one is 0, the drawn table's stays.
func (k kinds) nearest(drawn int, deviceSpeed, linkFactor float64) uint8 {
	device, link := drawn/len(k.linkFactors), drawn%len(k.linkFactors)
	if deviceSpeed > 0 {
		device = nearestIndex(k.deviceSpeeds, deviceSpeed)
	}
	if linkFactor > 0 {
		link = nearestIndex(k.linkFactors, linkFactor)
	}
	return uint8(device*len(k.linkFactors) + link)
}

func nearestIndex(values []float64, x float64) (nearest int) {
	distance := func(i int) float64 { return max(values[i]/x, x/values[i]) }
	for i := range values {
		if distance(i) < distance(nearest) {
			nearest = i
		}
	}
	return nearest
}

// kindArena hands out the kinds of an episode, and allocates only in the longest so far.
type kindArena struct {
	blocks [][]Kind
	used   int
	free   []*Kind // handed back
}

func (a *kindArena) reset() { a.used, a.free = 0, a.free[:0] }

func (a *kindArena) new(sites int) *Kind {
	const size = 256
	if last := len(a.free) - 1; last >= 0 {
		kind := a.free[last]
		a.free = a.free[:last]
		return kind
	}
	if a.used == size*len(a.blocks) {
		block, tables := make([]Kind, size), make([]uint8, size*sites)
		for i := range block {
			block[i].tables = tables[i*sites:][:sites]
		}
		a.blocks = append(a.blocks, block)
	}
	a.used++
	return &a.blocks[(a.used-1)/size][(a.used-1)%size]
}
