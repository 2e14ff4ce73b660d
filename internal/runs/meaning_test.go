package runs_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	et "tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/runs"
)

func TestWhatAMetricsNameSays(t *testing.T) {
	for want, tags := range map[string]string{
		"result min": "loss train/loss Loss/train val_loss_epoch losses/value_loss eval/wer valPPL test/top1_error logloss RMSE epoch_loss " +
			"val/wind_speed_rmse speed_loss neg_log_likelihood val/negative_elbo loss_neg loss/dice losses/acc_loss",
		"result max": "acc val/top5 eval/accuracy metrics/mAP50 val/mIoU IoU f1 r2 charts/episodic_return rollout/ep_rew_mean eval/rougeL pass@1 " +
			"log_likelihood neg_mean_squared_error gloss_accuracy loss/accuracy losses/val_top1",
		"bookkeeping ":    "epoch train/epoch global_step trainer/global_step total_flos num_input_tokens_seen time/total_timesteps",
		"bookkeeping min": "eval/runtime step_time time/data latency_ms peak_memory sec_per_iter s_per_step ms_per_token speed/inference_ms",
		"bookkeeping max": "eval/samples_per_second tokens_per_sec charts/SPS throughput time/fps tokens_per_seconds tokens_per_gpu_per_ms",
		"internal ":       "grad_norm train/gradNorm grad_accum lr lr-Adam learning_rate layer3/weight_std loss_weight loss/lr",
		" ":               "loss_scale reward_std entropy temperature hp_metric top f acceptance episode_length",
	} {
		for tag := range strings.FieldsSeq(tags) {
			if m := runs.MeaningOf(tag); string(m.Role)+" "+string(m.Goal) != want {
				t.Errorf("%s is %+v, want %q", tag, m, want)
			}
		}
	}
}

func TestARunWentNaNByItsLossOrGradient(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		tag  string
		last float32
		want string
	}{{"loss", nan, "loss"}, {"loss", inf, "loss"}, {"grad_norm", nan, "grad_norm"}, {"grad_norm", inf, ""}, {"precision/cat", nan, ""}, {"loss", 0, ""}} {
		dir := t.TempDir()
		et.Write(t, filepath.Join(dir, et.FileName), et.Scalar(c.tag, 0, et.Epoch, nan), et.Scalar(c.tag, 1, et.Epoch+1, c.last))
		if got := load(t, dir).Runs[0].Status().WentNaN; got != c.want {
			t.Errorf("%s ending as %v gives %q", c.tag, c.last, got)
		}
	}
}

func TestTheTrainersZeroIsNaNAndASkippedStepIsNot(t *testing.T) {
	type curves = map[string][]float32
	nan, epochs := float32(math.NaN()), []float32{1, 2, 3}
	for _, c := range []struct {
		logged curves
		want   string
	}{
		{curves{"train/loss": {2, 1, 0}, "train/train_loss": {1, 1, 1}, "train/grad_norm": {1, 1, nan}}, "train/grad_norm"},
		{curves{"train/loss": {2, 1, 0.5}, "train/grad_norm": {1, 1, nan}}, ""},
		{curves{"train/loss": {2, 0, 0}, "train/epoch": epochs}, "train/loss"},
		{curves{"train/loss": {2, 0, 0}, "train/epoch": epochs, "eval/loss": {2}}, "train/loss"},
		{curves{"train/loss": {2, 0, 0}, "train/epoch": epochs, "eval/loss": {2, 1, 1}}, ""},
		{curves{"train/loss": {2, 0, 0}, "train/epoch": epochs, "train/grad_norm": {1, 1, 1}}, ""},
		{curves{"train/loss": {0.0001, 0, 0}, "train/epoch": epochs}, ""},
		{curves{"train/loss": {0, 0, 0}, "train/epoch": epochs}, ""},
		{curves{"train/loss": {2, 0, 0}}, ""},
	} {
		dir := t.TempDir()
		for tag, values := range c.logged {
			for step, value := range values {
				et.Append(t, filepath.Join(dir, et.FileName), et.Scalar(tag, int64(step), et.Epoch+float64(step), value))
			}
		}
		if got := load(t, dir).Runs[0].Status().WentNaN; got != c.want {
			t.Errorf("%v gives %q, want %q", c.logged, got, c.want)
		}
	}
}

func TestARunHasTheStepAndTheNaNOfItsAddScalars(t *testing.T) {
	dir := t.TempDir()
	et.Write(t, filepath.Join(dir, "a", et.FileName), et.Scalar("lr", 0, et.Epoch, 1))
	et.Write(t, filepath.Join(dir, "a", "loss_train", et.FileName), et.Scalar("loss", 7, et.Epoch, float32(math.NaN())))
	if got := (runs.Spec{Name: "a", Folded: []string{"a/loss_train"}}).Status(load(t, dir)); got.Step != 7 || got.WentNaN != "loss" {
		t.Errorf("got %+v", got)
	}
}
