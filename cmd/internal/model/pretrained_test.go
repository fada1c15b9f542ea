package model

import (
	"os"
	"slices"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/models"
)

func TestEachPresetGetsItsOwnPretrainedAgent(t *testing.T) {
	for _, preset := range []string{"booking", "campus", "deadlines", "tasks"} {
		s, err := settings.Layers{Preset: preset}.Over(settings.Default())
		if err != nil {
			t.Fatal(err)
		}
		got, err := Of(s.Env).Pretrained(s.Env)
		if err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile("pretrained/" + preset + ".safetensors")
		if want, err := models.Decode(data); err != nil || !slices.Equal(got.Weights, want.Weights) {
			t.Errorf("%s gets other weights than its own: %v", preset, err)
		}
	}
}
