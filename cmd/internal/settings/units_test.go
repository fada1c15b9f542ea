package settings

import (
	"strings"
	"testing"
)

func TestUnitsComeToPlainNumbers(t *testing.T) {
	for assignment, want := range map[string]string{
		"platform.device_speed=2.3GHz":             "2300000000",
		"platform.edge_speed=800 mhz":              "800000000",
		"platform.edge_speed=1,5\u00a0GFLOPS":      "1500000000",
		"users.device_speed=[0.5GHz, 1e3MHz]":      "[500000000, 1000000000]",
		"platform.latency=100ms":                   "0.1",
		"platform.startup_delay=7µs":               "0.000007",
		"objective.deadline=2min":                  "120",
		"platform.compute_power=2.3W":              "2.3",
		"platform.receive_power=100mW":             "0.1",
		"platform.send_power=23dBm":                "0.199526231497",
		"platform.send_power=-10dBW":               "0.1",
		"users.snr_db=-3dB":                        "-3",
		"arrivals.rate=[120/min, 5/s]":             "[2, 5]",
		"generate.work=100Mcycles..1.5Gcycles":     "[100000000, 1500000000]",
		"generate.data=[0, 2Mbit]":                 "[0, 250000]",
		"generate.work=0 ... 5MI":                  "[0, 5000000]",
		"platform.send_power=−30dBm":               "0.000001",
		"generate.data=1KiB":                       "1024",
		"sites=[{edge_speed: 3GHz, latency: 2ms}]": "[{edge_speed: 3000000000, latency: 0.002}]",
	} {
		s := Default()
		err := s.Assign(assignment)
		key, _, _ := strings.Cut(assignment, "=")
		if got, _ := s.Value(key); err != nil || got != want {
			t.Errorf("%s gives %s and %v, want %s", assignment, got, err, want)
		}
	}
}

func TestWrongUnitsAreRefused(t *testing.T) {
	for assignments, want := range map[string]string{
		"platform.device_speed=100ms":                    "which is a time, but must be a processor's speed",
		"platform.link_speed=20MHz":                      "but must be a data rate",
		"platform.link_speed=20MB":                       "which is an amount of data",
		"platform.send_power=23dB":                       "but must be a power",
		"platform.send_power=100MW":                      "megawatts",
		"sites=[{latency: 1GHz}]":                        "but must be a time",
		"objective.deadline=1e308h":                      "finite",
		"pool.cores=4GHz":                                "whole number",
		"arrivals.load=5/s":                              "finite number",
		"generate.work=1GHz":                             "but must be an amount of work",
		"generate.data=50kb":                             "write kB or kbit",
		"generate.work=100..500Mcycles":                  "100 without a unit",
		"users.device_speed=[0.8, 1.2GHz]":               "0.8 without a unit",
		"generate.work=10,20":                            "one number or a range",
		"generate.size=10-20":                            "a range is low..high",
		"generate.size=2.5":                              "whole number",
		"generate.size=9..3":                             "low end first",
		"generate.work=1MB platform.edge_speed=1GHz":     "counts work in cycles, but generate.work in bytes",
		"platform.device_speed=1GHz platform.kappa=1e-9": "kappa is near 1e-27",
	} {
		sets := strings.Fields(assignments)
		if strings.Contains(assignments, "[") {
			sets = []string{assignments}
		}
		if _, err := (Layers{Sets: sets}).Over(Default()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", assignments, err, want)
		}
	}
}
