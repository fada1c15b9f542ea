package trace

import (
	"strings"
	"testing"
)

func TestTheDateShownAsAmbiguousIsSo(t *testing.T) {
	for _, texts := range [][2]string{{"01.02.2024 10:00", "02.02.2024 10:00"}, {"02.02.2024 10:00", "01.02.2024 10:00"}} {
		_, err := dateSeconds([]cell{{line: 1, text: texts[0]}, {line: 2, text: texts[1]}}, "", func(string, ...any) {})
		if err == nil || !strings.Contains(err.Error(), `"01.02.2024 10:00" may have the day or the month first`) {
			t.Errorf("%v: %v", texts, err)
		}
	}
}
