"""Saves a tiny SAM3 with random weights, laid out as the published checkpoint is."""

import os
import string


def save_tiny_sam3(folder):
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # As the product does before it imports PyTorch.
    import torch

    from aspire.providers.sam.networks import transformers

    letters = [letter + end for end in ("", "</w>") for letter in string.ascii_lowercase]
    vocabulary = {word: index for index, word in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    small = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    backbone = {"num_hidden_layers": 2, "image_size": 112, "window_size": 4, "global_attn_indexes": [1], **small}
    vision = {
        "backbone_config": {"model_type": "sam3_vit_model", **backbone},
        "fpn_hidden_size": 32,
        "backbone_feature_sizes": [[32, 32], [16, 16], [8, 8]],
    }
    detector = {
        "vision_config": vision,
        "text_config": {"vocab_size": len(vocabulary), "num_hidden_layers": 1, "max_position_embeddings": 32, **small},
        "geometry_encoder_config": {"num_layers": 1, **small},
        "detr_encoder_config": {"num_layers": 1, **small},
        "detr_decoder_config": {"num_layers": 1, "num_queries": 5, **small},
        "mask_decoder_config": {"hidden_size": 32, "num_attention_heads": 2},
    }
    tracker = {
        "vision_config": vision,
        "prompt_encoder_config": {"hidden_size": 32, "image_size": 112},
        "mask_decoder_config": {"hidden_size": 32, "mlp_dim": 32, "num_attention_heads": 2, "iou_head_hidden_dim": 32},
        "memory_attention_num_layers": 1,
    }
    torch.manual_seed(0)
    model = transformers.Sam3VideoModel(transformers.Sam3VideoConfig(detector_config=detector, tracker_config=tracker))
    with torch.no_grad():
        # As initialised, it would find nothing, and give every image and prompt nearly the same answer.
        for weight in model.parameters():
            if weight.ndim > 1:
                weight.normal_(std=weight[0].numel() ** -0.5)
        model.detector_model.detr_decoder.presence_head.layer3.bias.fill_(10)
        scoring = model.detector_model.dot_product_scoring
        scoring.text_proj.bias.fill_(1)
        scoring.query_proj.bias.fill_(1)
    model.save_pretrained(folder, save_original_format=False)  # Otherwise the tracker's prefix is doubled.
    transformers.CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
