# Model shapes for `make estimates`, under config.json's keys. Each follows the model that it is named after.
# `transformers` supplies the figures that are left out.
dense:
  Llama 3.3 70B: &llama {model_type: llama, hidden_size: 8192, intermediate_size: 28672, num_hidden_layers: 80, num_attention_heads: 64, num_key_value_heads: 8, vocab_size: 128256}
  SmolLM2 135M: {model_type: llama, hidden_size: 576, intermediate_size: 1536, num_hidden_layers: 30, num_attention_heads: 9, num_key_value_heads: 3, vocab_size: 49152, tie_word_embeddings: true}
  Mistral 7B: &mistral {model_type: mistral, hidden_size: 4096, intermediate_size: 14336, num_hidden_layers: 32, num_attention_heads: 32, num_key_value_heads: 8, vocab_size: 32768}
  Qwen2.5 7B: &qwen2 {model_type: qwen2, hidden_size: 3584, intermediate_size: 18944, num_hidden_layers: 28, num_attention_heads: 28, num_key_value_heads: 4, vocab_size: 152064}
  Qwen3 32B: &qwen3 {model_type: qwen3, hidden_size: 5120, intermediate_size: 25600, num_hidden_layers: 64, num_attention_heads: 64, num_key_value_heads: 8, head_dim: 128, vocab_size: 151936}
  Gemma 2 9B: {model_type: gemma2, hidden_size: 3584, intermediate_size: 14336, num_hidden_layers: 42, num_attention_heads: 16, num_key_value_heads: 8, head_dim: 256, vocab_size: 256000}
  Gemma 3 1B: {model_type: gemma3_text, hidden_size: 1152, intermediate_size: 6912, num_hidden_layers: 26, num_attention_heads: 4, num_key_value_heads: 1, head_dim: 256, vocab_size: 262144}
  Phi-4: {model_type: phi3, hidden_size: 5120, intermediate_size: 17920, num_hidden_layers: 40, num_attention_heads: 40, num_key_value_heads: 10, vocab_size: 100352}
  Phi-2: {model_type: phi, hidden_size: 2560, intermediate_size: 10240, num_hidden_layers: 32, num_attention_heads: 32, vocab_size: 51200}
  Command R: {model_type: cohere, hidden_size: 8192, intermediate_size: 22528, num_hidden_layers: 40, num_attention_heads: 64, vocab_size: 256000}
  Granite 3 8B: {model_type: granite, hidden_size: 4096, intermediate_size: 12800, num_hidden_layers: 40, num_attention_heads: 32, num_key_value_heads: 8, vocab_size: 49155, tie_word_embeddings: true}
  OLMo 2 13B: {model_type: olmo2, hidden_size: 5120, intermediate_size: 13824, num_hidden_layers: 40, num_attention_heads: 40, vocab_size: 100352}
  GLM-4 32B: {model_type: glm4, hidden_size: 6144, intermediate_size: 23040, num_hidden_layers: 61, num_attention_heads: 48, num_key_value_heads: 2, head_dim: 128, vocab_size: 151552}
  StarCoder2 15B: {model_type: starcoder2, hidden_size: 6144, intermediate_size: 24576, num_hidden_layers: 40, num_attention_heads: 48, num_key_value_heads: 4, vocab_size: 49152, tie_word_embeddings: false}
  Pythia 12B: {model_type: gpt_neox, hidden_size: 5120, intermediate_size: 20480, num_hidden_layers: 36, num_attention_heads: 40, vocab_size: 50688}
  OPT 125M: {model_type: opt, hidden_size: 768, ffn_dim: 3072, num_hidden_layers: 12, num_attention_heads: 12, vocab_size: 50272}
  GPT-2: {model_type: gpt2, n_embd: 768, n_layer: 12, n_head: 12, vocab_size: 50257}
mixture:
  Mixtral 8x7B: {<<: *mistral, model_type: mixtral, num_local_experts: 8, vocab_size: 32000}
  Qwen1.5 MoE: {model_type: qwen2_moe, hidden_size: 2048, intermediate_size: 5632, moe_intermediate_size: 1408, shared_expert_intermediate_size: 5632, num_experts: 60, num_hidden_layers: 24, num_attention_heads: 16, num_key_value_heads: 16, vocab_size: 151936}
  Qwen3 235B: &qwen3_moe {model_type: qwen3_moe, hidden_size: 4096, intermediate_size: 12288, moe_intermediate_size: 1536, num_experts: 128, num_hidden_layers: 94, num_attention_heads: 64, num_key_value_heads: 4, head_dim: 128, vocab_size: 151936}
  gpt-oss 120B: {model_type: gpt_oss, hidden_size: 2880, intermediate_size: 2880, num_local_experts: 128, num_hidden_layers: 36, num_attention_heads: 64, num_key_value_heads: 8, head_dim: 64, vocab_size: 201088}
  GLM-4.5 Air: {model_type: glm4_moe, hidden_size: 4096, intermediate_size: 10944, moe_intermediate_size: 1408, n_routed_experts: 128, n_shared_experts: 1, first_k_dense_replace: 1, num_hidden_layers: 46, num_attention_heads: 96, num_key_value_heads: 8, head_dim: 128, vocab_size: 151552}
  OLMoE: {model_type: olmoe, hidden_size: 2048, intermediate_size: 1024, num_experts: 64, num_hidden_layers: 16, num_attention_heads: 16, vocab_size: 50304}
  Phi-3.5 MoE: {model_type: phimoe, hidden_size: 4096, intermediate_size: 6400, num_local_experts: 16, num_hidden_layers: 32, num_attention_heads: 32, num_key_value_heads: 8, vocab_size: 32064}
  MiniMax M2: {model_type: minimax_m2, hidden_size: 3072, intermediate_size: 1536, num_local_experts: 256, num_hidden_layers: 62, num_attention_heads: 48, num_key_value_heads: 8, head_dim: 128, vocab_size: 200064}
latent attention:
  DeepSeek V2 Lite: {model_type: deepseek_v2, hidden_size: 2048, intermediate_size: 10944, moe_intermediate_size: 1408, n_routed_experts: 64, n_shared_experts: 2, num_experts_per_tok: 6, first_k_dense_replace: 1, num_hidden_layers: 27, num_attention_heads: 16, kv_lora_rank: 512, q_lora_rank: null, qk_nope_head_dim: 128, qk_rope_head_dim: 64, v_head_dim: 128, vocab_size: 102400}
  DeepSeek V3: &deepseek {model_type: deepseek_v3, hidden_size: 7168, intermediate_size: 18432, moe_intermediate_size: 2048, n_routed_experts: 256, n_shared_experts: 1, first_k_dense_replace: 3, num_hidden_layers: 61, num_attention_heads: 128, kv_lora_rank: 512, q_lora_rank: 1536, qk_nope_head_dim: 128, qk_rope_head_dim: 64, v_head_dim: 128, vocab_size: 129280}
  GLM-4.7 Flash: {model_type: glm4_moe_lite}
hybrid:
  Nemotron 3 Nano: {model_type: nemotron_h, hybrid_override_pattern: "MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME", hidden_size: 2688, num_hidden_layers: 52, num_attention_heads: 32, num_key_value_heads: 2, head_dim: 128, n_routed_experts: 128, intermediate_size: 1856, moe_intermediate_size: 1856, moe_shared_expert_intermediate_size: 3712, mamba_num_heads: 64, mamba_head_dim: 64, ssm_state_size: 128, n_groups: 8, vocab_size: 131072}
  Qwen3-Next 80B: {model_type: qwen3_next}
  Jamba Mini: {model_type: jamba, hidden_size: 4096, intermediate_size: 14336, num_experts: 16, expert_layer_period: 2, attn_layer_period: 8, num_hidden_layers: 32, num_attention_heads: 32, num_key_value_heads: 8, vocab_size: 65536}
  Bamba 9B: {model_type: bamba, hidden_size: 4096, intermediate_size: 14336, attn_layer_indices: [9, 18, 27], num_hidden_layers: 32, num_attention_heads: 32, num_key_value_heads: 8, mamba_d_state: 128, vocab_size: 128256}
  Granite 4 Small: {model_type: granitemoehybrid, hidden_size: 4096, intermediate_size: 768, shared_intermediate_size: 1536, num_local_experts: 72, num_hidden_layers: 10, layer_types: [mamba, mamba, mamba, mamba, mamba, attention, mamba, mamba, mamba, mamba], num_attention_heads: 32, num_key_value_heads: 8, mamba_d_state: 128, vocab_size: 100352, tie_word_embeddings: true}
multimodal:
  Gemma 3 27B:
    model_type: gemma3
    text_config: {hidden_size: 5376, intermediate_size: 21504, num_hidden_layers: 62, num_attention_heads: 32, num_key_value_heads: 16, head_dim: 128}
    vision_config: {hidden_size: 1152, intermediate_size: 4304, num_hidden_layers: 27, num_attention_heads: 16, image_size: 896, patch_size: 14, vision_use_head: false}
  Qwen2.5-VL 7B:
    model_type: qwen2_5_vl
    text_config: {<<: *qwen2, model_type: qwen2_5_vl_text}
    vision_config: {depth: 32, hidden_size: 1280, intermediate_size: 3420, out_hidden_size: 3584}
  Qwen3-VL 32B:
    model_type: qwen3_vl
    text_config: {<<: *qwen3, model_type: qwen3_vl_text}
    vision_config: {depth: 27, hidden_size: 1152, intermediate_size: 4304, out_hidden_size: 5120}
  Qwen3-VL 235B:
    model_type: qwen3_vl_moe
    text_config: {<<: *qwen3_moe, model_type: qwen3_vl_moe_text}
    vision_config: {depth: 27, hidden_size: 1152, intermediate_size: 4304, out_hidden_size: 4096}
  Qwen3.5 9B: {model_type: qwen3_5}
  Qwen3.5 35B: {model_type: qwen3_5_moe}
  Llama 4 Maverick:
    model_type: llama4
    text_config: {hidden_size: 5120, intermediate_size: 8192, intermediate_size_mlp: 16384, num_local_experts: 128, interleave_moe_layer_step: 2, num_hidden_layers: 48, num_attention_heads: 40, num_key_value_heads: 8, head_dim: 128, vocab_size: 202048}
  Mistral Small 3.1: {model_type: mistral3, tie_word_embeddings: false}
  LLaVA 1.5:
    model_type: llava
    text_config: {model_type: llama, hidden_size: 4096, intermediate_size: 11008, num_hidden_layers: 32, num_attention_heads: 32, vocab_size: 32064}
quantised:
  Qwen3 32B FP8: {<<: *qwen3, quantization_config: &fp8 {quant_method: fp8, activation_scheme: dynamic, weight_block_size: [128, 128]}}
  Qwen3 235B FP8: {<<: *qwen3_moe, quantization_config: *fp8}
  DeepSeek V3 FP8: {<<: *deepseek, quantization_config: *fp8}
  Llama 3.3 70B FP8: {<<: *llama, quantization_config: *fp8}
