package format

import (
	"cmp"
	"math"

	"github.com/allot-rl/allot/internal/check"
)

// Options settle what a file leaves in doubt. The tags name and explain each
// field in settings files.
type Options struct {
	WorkAttribute string   `yaml:"work_attribute" reader:"" doc:"the attribute or TGFF column that holds a task's work, or none; found if empty"`
	DataAttribute string   `yaml:"data_attribute" reader:"" doc:"the attribute or TGFF column that holds an edge's data, or none; found if empty"`
	MissingWork   *float64 `yaml:"missing_work" reader:"" unit:"work" zero:"refuse" doc:"the work of a task whose file gives none, or a negative one"`
	MissingData   *float64 `yaml:"missing_data" reader:"" unit:"data" zero:"refuse" doc:"what stands for a negative size, or for that of a workflow's file that has none"`
	RepeatedEdges string   `yaml:"repeated_edges" reader:"" doc:"sum, first or last, for an edge that is repeated with other data; refused if empty"`
	ListedEdges   bool     `yaml:"listed_edges" reader:"" doc:"take only the dependencies that a workflow lists, and none from its files"`
	MixedUnits    bool     `yaml:"mixed_units" reader:"" doc:"allow a library of formats whose units differ"`

	// Cycles refuses the formats whose work is known to be counted in something else.
	Cycles bool `yaml:"-" json:"-"`
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	zero := new(float64)
	return cmp.Or(
		check.Between("missing_work", *cmp.Or(o.MissingWork, zero), 0, math.MaxFloat64),
		check.Between("missing_data", *cmp.Or(o.MissingData, zero), 0, math.MaxFloat64),
		check.OneOf("repeated_edges", cmp.Or(o.RepeatedEdges, "sum"), "sum", "first", "last"),
	)
}
