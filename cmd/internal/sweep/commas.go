package sweep

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/allot-rl/allot/cmd/internal/settings"
)

var (
	commaNumber = regexp.MustCompile(`^[-+]?\d+,\d+`)
	thousands   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	leadingZero = regexp.MustCompile(`^0\d`)
)

// checkCommas refuses a list like [0,5, 1,2], which YAML reads as four values and
// its writer may have meant as two. The sign is a comma between digits in a list
// whose other commas have a space, or a comma before digits like 05.
func (p *specParser) checkCommas(axis settings.Assignment) error {
	list := axis.Value.Content
	if axis.Value.Kind != yaml.SequenceNode {
		return nil
	}
	var tight []int // the items that follow their comma at once
	for i := 1; i < len(list); i++ {
		if before := list[i-1]; list[i].Line == before.Line && list[i].Column == before.Column+len(before.Value)+1 {
			tight = append(tight, i)
		}
	}
	mixed := len(tight) < len(list)-1
	i := slices.IndexFunc(tight, func(i int) bool {
		return (mixed || leadingZero.MatchString(list[i].Value)) && couldBeOneValue(axis.Key, list[i-1].Value+","+list[i].Value)
	})
	if i < 0 {
		return nil
	}
	before, after := list[tight[i]-1], list[tight[i]]
	return p.errorf(after.Line, "the list of %s is ambiguous: %s,%s could be one number or two; write decimals with a point, no mark between thousands, and a space after each comma",
		axis.Key, before.Value, after.Value)
}

func couldBeOneValue(key, text string) bool {
	var s settings.Settings
	return thousands.MatchString(text) ||
		commaNumber.MatchString(text) && s.Set(key, textNode(text), "") == nil
}
