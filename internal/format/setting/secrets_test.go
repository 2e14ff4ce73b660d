package setting

import (
	"math/rand/v2"
	"testing"
)

const hex40 = "9fceb02d0ae598e95dc970b74767f19372d61af8"

func TestSecretsAreFoundByNameAndByLook(t *testing.T) {
	for _, c := range [][2]Value{
		{"db.password", "x"}, {"secrets.hf", "x"}, {"db_pass", "hunter"}, {"db_pass", 123456.0}, {"dbPassword", 7.0},
		{"wandb.key", "plain"}, {"wandb/key", hex40}, {"hf_write_token", "x"}, {"mlflow_token", "changeme"}, {"HFTOKEN", "x"},
		{"acme_key_2", "word"}, {"api_keys", "[a, b]"}, {"headers.Authorization", "x"}, {"token_for_hub", "Abc-123"},
		{"db", "{'user': 'me', 'password': 'x'}"}, {"loggers", `[{"api_key": "x"}]`}, {"command", "train.py --hf-token x"},
		{"argv", `["--api_key", "x"]`}, {"overrides", "[lr=1, wandb.api_key=x]"}, {"tracker", "{'key': '" + hex40 + "'}"},
		{"data", "https://host/file?token=x"}, {"data", "https://b.host/f?X-Amz-Expires=60&X-Amz-Signature=abc123"},
		{"data", "https://a.host/c/f?sv=2024&sig=abc%3D"}, {"store", "postgres://me:x@host/db"},
		{"store", "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=abc==;"}, {"header", "Bearer abc1"},
		{"judge", "sk-ant-api03-abcdefghijklmnopqrstuvwxyz"}, {"auth", "hf_abcdefghijklmnopqrstuvwxyz"}, {"who", "AKIAEXAMPLEEXAMPLEAB"},
		{"notify", "https://chat.test/services/T01/B02/a8Xk2Lm9Qw3Zr7Tb5Yc1Vn4P"}, {"notify", "https://ping.test/0f8fad5b-d9cb-469f-a165-70867728950e"},
		{"login", hex40}, {"label_key", hex40}, {"ssh", "-----BEGIN OPENSSH PRIVATE KEY-----"},
		{"dbpass", "hunter"}, {"PGPASS", "hunter"}, {"adminpw", "hunter"}, {"userpwd", "x"}, {"passcode", 123.0}, {"smtp.pass_code", "x"},
		{"source_pass", "hunter"}, {"data_token", "hunter"}, {"label_key", "Hunter2!"}, {"pad_token", "hunter22"}, {"model.pw", "x"},
		{"github_token_for_ci", "hunter"}, {"db_pass_staging", "hunter"}, {"openai_key_backup", "hunter"}, {"token_type", "Hunter2!"},
		{"data_key", "hunter"}, {"data_key", "correct_horse"}, {"data_key", 48151623.0}, {"key", "hunter"}, {"source_key", "test_hunter2"}, {"model.key", "hunter"},
		{"keys", "[image, hunter]"}, {"db_pass", "пароль"}, {"data_key", "пароль"}, {"command", "train.py --data_key hunter"}, {"db", "{'key': 'hunter'}"},
		{"proxy", "me:pw@proxy"}, {"db", "me:pw@tcp(host:3306)/db"}, {"db", "postgres://me:a/b@host/db"}, {"db", "https://me:a/b@10.0.0.1"},
		{"db", "mysql://me:12/b@host"}, {"db", "http://host:80/?via=me:pw@db"}, {"db", "me:p@5@host"},
		{"fetch", "curl -u me:pw host"}, {"fetch", "curl -sume:pw host"}, {"fetch", "[curl, --user, me:pw]"}, {"fetch", "mysql -h db -ppw"},
		{"fetch", "sshpass -p pw ssh host"}, {"fetch", `["redis-cli", "-a", "pw"]`},
		{"env", "[{name: DB_PASSWORD, value: x}]"}, {"env", `[{"Value": "x", "Key": "HF_TOKEN"}]`}, {"env", "[('DB_PASSWORD', 'x')]"},
	} {
		if _, hidden := new(Mask).Hide(Of(Map{c[0].(string): c[1]})); len(hidden) == 0 {
			t.Errorf("%s = %v comes through", c[0], c[1])
		}
	}
}

func TestWhatIsPlainlyHarmlessComesThrough(t *testing.T) {
	for _, c := range [][2]Value{
		{"pad_token", "[PAD]"}, {"eos_token", "<|endoftext|>"}, {"hub_token", "<HUB_TOKEN>"}, {"label_key", "species"}, {"key", "val/loss"},
		{"max_tokens", 4096.0}, {"train_tokens", 3e9}, {"pad_token_id", 50256.0}, {"key_dim", 1024.0}, {"two_pass", true}, {"password", "None"},
		{"commit", hex40}, {"git.sha", hex40}, {"model_revision", hex40}, {"run_id", hex40[:32]}, {"init", "/hf/models--a--b/snapshots/" + hex40},
		{"out", "mlruns/1/" + hex40[:32] + "/artifacts"}, {"tokenizer", "{'pad_token': '<pad>', 'token': None, 'key': 'loss'}"},
		{"data", "https://host:8080/a@b"}, {"name", "hf_baseline_with_a_very_long_name"}, {"model", "deepseek-ai/DeepSeek-R1-Distill-Qwen-1.5B"},
		{"architectures", "[Wav2Vec2ForSequenceClassification]"}, {"logging_dir", "runs/Dec31_12-00-05_gpu4n12"}, {"monitor", "val_loss"},
		{"tokenizer_name", "bert-base-uncased"}, {"keypoints", 17.0}, {"pin_memory", true}, {"_target_", "torch.optim.lr_scheduler.CosineAnnealingWarmRestarts"},
		{"model", "HuggingFaceTB/SmolLM2-135M-Instruct"}, {"class", "Wav2Vec2ForPreTraining"}, {"root", "/data/VOCdevkit/VOC2012/JPEGImages"},
		{"name", "resnet50bs256lr01ep90"}, {"img_key", "image"}, {"best_key", "val_loss"}, {"metric_key", "val/top1"},
		{"data_key", "image"}, {"first_stage_key", "jpg"}, {"key", "val/top1_acc"}, {"model_key", "state_dict"}, {"label_key", "вид"}, {"sep_token", "▁"},
		{"transforms.keys", "[image, label]"}, {"train_tokens", "10B"}, {"token_type", "bpe"}, {"rng_key", "[0, 1234]"},
		{"pass_at_k", "[1, 10, 100]"}, {"checkpoint_hook.interval", 5000.0}, {"eos_token_id", "[128001, 128009]"}, {"lowpass", 8000.0},
		{"include_num_input_tokens_seen", "no"}, {"num_key_value_heads", 8.0}, {"max_tokens_per_gpu", 9216.0}, {"hook_name", "blocks.0.hook_resid_pre"}, {"targets", "[key, value]"},
		{"image", "torch:2.1@sha256:" + hex40}, {"model", "models:/ranker@champion"}, {"code", "git+https://host/a/b@v1"},
		{"command", "python -u train.py -p 4"}, {"mail", `{"to":"me@host"}`}, {"env", "[{name: OMP_NUM_THREADS, value: 4}]"},
	} {
		if IsSecret(c[0].(string), c[1]) {
			t.Errorf("%s = %v is hidden", c[0], c[1])
		}
	}
}

func TestAValueIsJudgedByTheNameBesideIt(t *testing.T) {
	_, hidden := new(Mask).Hide(Of(Map{"env.0.name": "DB_PASSWORD", "env.0.value": "x", "env.1.name": "MODE", "env.1.value": "x"}))
	if len(hidden) != 1 || hidden[0] != "env.0.value" {
		t.Errorf("hid %q", hidden)
	}
}

func TestAFilesCommentsAreSearched(t *testing.T) {
	for text, want := range map[string]bool{
		"lr: 1 # was " + hex40: true, "# hf_token: abc\nlr: 1": true, "lr: 1\n# the password is hunter\n": true,
		"# - name: DB_TOKEN\n#   value: x\n": true,
		"# Pass the data twice.\napi_key: ${oc.env:KEY}\nlabel_key: species\neos_token_id: [\n  128001,\n  128009\n]\n": false,
	} {
		if FileHoldsSecret(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestGeneratedKeysOfNoKnownVendorAreHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	for _, alphabet := range []string{digits + lower[:6], lower + upper + digits, lower + upper + digits + "+/", lower + upper + digits + "-_", lower + upper} {
		missed := 0
		for range 1000 {
			key := make([]byte, 32+random.IntN(33))
			for i := range key {
				key[i] = alphabet[random.IntN(len(alphabet))]
			}
			if !IsSecret("provider", string(key)) {
				missed++
			}
		}
		if missed > 5 {
			t.Errorf("%d of 1,000 keys of the letters %s come through", missed, alphabet)
		}
	}
}
