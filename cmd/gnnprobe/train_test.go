package main

import "testing"

func TestTrainPrintsItsChoicesAndTakesThemAsFlags(t *testing.T) {
	gnnprobe := inScratch(t)
	train := "train" + writeRing()
	for flags, want := range map[string]map[string]any{
		"--features raw": {"features": "raw", "input_dropout": false},
		"--features raw --input-dropout --class-weights --epochs 7": {"input_dropout": true, "class_weights": true, "epochs": 7.0},
		"--features normalized --no-input-dropout --no-class-weights --no-feature-units": {
			"features": "normalized", "input_dropout": false, "class_weights": false, "feature_units": false,
		},
	} {
		got := gnnprobe(train + flags)
		for key, value := range want {
			if got[key] != value {
				t.Errorf("%s: %s is %v, want %v", flags, key, got[key], value)
			}
		}
	}
}
