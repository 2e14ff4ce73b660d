package writers

// PEFT saves an adapter's settings beside its weights.
var PEFT = &Writer{
	Name:               "PEFT",
	SettingsFiles:      words("adapter_config.json"),
	CheckpointSettings: "adapter_config.json",
	Sets:               words("target_modules exclude_modules modules_to_save target_parameters lora_target_modules"),
}
