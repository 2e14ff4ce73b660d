package writers

import (
	"path"
	"strings"
)

// StableBaselines is stable-baselines3.
var StableBaselines = &Writer{
	Name:             "stable-baselines3",
	Logs:             "Event files, `progress.csv`, `monitor.csv`, `evaluations.npz`",
	Signs:            []Sign{{Tags: words("time/fps")}, {Tags: words("episode/reward episode/length")}, {Tags: words("rollout/ep_rew_mean")}, {Tags: words("eval/mean_reward eval/mean_ep_length")}},
	StepColumns:      words("time/total_timesteps"),
	PlannedSteps:     words("n_timesteps total_timesteps"),
	CommandLine:      "args.yml", // RL Zoo's
	Objectives:       []Objective{highest(true, "eval/mean_reward"), highest(false, "rollout/ep_rew_mean"), highest(false, "episode/reward")},
	Incidental:       words("tensorboard_log"),
	LossMayRise:      true,
	IsSettingsFolder: isZooSettings,
	// RL Zoo's model lies beside that folder, under the same name.
	IsLastModel: func(file string) bool {
		return path.Ext(file) == ".zip" && isZooSettings(strings.TrimSuffix(file, ".zip"))
	},
	Samples: Samples{Runs: []Sign{{Tags: words("rollout/ep_rew_mean time/fps train/value_loss")}}},
}

// isZooSettings recognises the folder in which RL Zoo keeps a run's settings, such as CartPole-v1_2/CartPole-v1.
func isZooSettings(folder string) bool {
	number, isBelow := strings.CutPrefix(path.Base(path.Dir(folder)), path.Base(folder)+"_")
	return isBelow && number != "" && number[0] >= '0' && number[0] <= '9'
}
