package model

import (
	"embed"

	"github.com/allot-rl/allot/models"
)

//go:embed pretrained/*.safetensors
var pretrained embed.FS

// pretrainedOn is the built-in agent of a preset. scripts/pretrain.sh says how each was trained.
func pretrainedOn(preset string) (*models.Checkpoint, error) {
	data, err := pretrained.ReadFile("pretrained/" + preset + ".safetensors")
	if err != nil {
		return nil, err
	}
	return models.Decode(data)
}
