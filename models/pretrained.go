package models

import _ "embed"

//go:embed pretrained.safetensors
var pretrained []byte

// Pretrained returns the policy that comes with allot: the best weights of a
// training run with all settings at their defaults.
func Pretrained() (*Checkpoint, error) { return Decode(pretrained) }
