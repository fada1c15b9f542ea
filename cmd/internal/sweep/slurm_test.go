package sweep

import (
	"strings"
	"testing"
)

func TestArraySizeIsTheLowerLimit(t *testing.T) {
	for config, want := range map[string]int{
		"MailProg = x\nMaxArraySize            = 1001\n":                          1001,
		"MaxArraySize = 1001\nSchedulerParameters = defer,max_array_tasks=50\n":   50,
		"MaxArraySize = 1001\nSchedulerParameters = bf_max_array_tasks=5,defer\n": 1001,
		"MaxArraySize = 0\n": 0,
		"":                   0,
	} {
		if got, err := arraySize(config); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gave %d, %v; want %d", config, got, err, want)
		}
	}
}

func TestClustersFollowTheOptionsAndThenTheEnvironment(t *testing.T) {
	t.Setenv("SLURM_CLUSTERS", "usual")
	for options, want := range map[string]string{
		"--mem=1G": "usual", "--clusters=a,b": "a,b", "--clusters a": "a", "-Ma --mem=1G": "a", "-M a -M b": "b", "--cluster-constraint=x": "usual",
	} {
		if got := clustersOf(strings.Fields(options)); got != want {
			t.Errorf("%s gave %q, want %q", options, got, want)
		}
	}
}
