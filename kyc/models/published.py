"""Which embedding models are used, pinned to their files' checksums."""

from typing import NamedTuple


class Published(NamedTuple):
    role: str
    repository: str
    revision: str
    megabytes: int
    setting: str  # that names a copy
    weights: str
    files: dict[str, str]  # with their SHA-256


# Stored vectors are this one's.
MINILM = Published(
    role="embedding model",
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    megabytes=91,
    setting="KYC_EMBEDDING_FOLDER",
    weights="onnx/model.onnx",
    files={
        "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
        "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
        "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
)
# It is better at telling which passage answers a question, and half as fast. So it only orders the best few.
E5 = Published(
    role="ranking model",
    repository="intfloat/e5-small-v2",
    revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
    megabytes=134,
    setting="KYC_RANKING_FOLDER",
    weights="model.safetensors",
    files={
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
    },
)
