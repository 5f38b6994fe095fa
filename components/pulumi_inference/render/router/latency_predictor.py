"""The two servers beside a picker that predicts latency."""

from pulumi_inference.facts import defaults, variables
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields

_TRAINING_PORT, _PREDICTION_PORT = 8000, 8001
_TRAINING_URL = {"TRAINING_SERVER_URL": f"http://localhost:{_TRAINING_PORT}"}
_MODEL = {"LATENCY_MODEL_TYPE": "xgboost", "LATENCY_OBJECTIVE_TYPE": "mean"}
_PICKER = {
    "PREDICTION_SERVER_URL": f"http://localhost:{_PREDICTION_PORT}",
    **_TRAINING_URL,
    "LATENCY_MAX_SAMPLE_SIZE": "10000",
    "LATENCY_MAX_CONCURRENT_DISPATCHES": "36",
    "LATENCY_COALESCE_WINDOW_MS": "1",
}
_TRAINING = {
    "LATENCY_RETRAINING_INTERVAL_SEC": "10",
    "LATENCY_MIN_SAMPLES_FOR_RETRAIN": "100",
    "LATENCY_MAX_TRAINING_DATA_SIZE_PER_BUCKET": "500",
}
_PREDICTION = {
    **_TRAINING_URL,
    "PREDICT_HOST": "0.0.0.0",
    "PREDICT_PORT": str(_PREDICTION_PORT),
    "UVICORN_WORKERS": "28",
    "OMP_NUM_THREADS": "1",
    "MODEL_SYNC_INTERVAL_SEC": "30",
}


def _files(prefix: str, folder: str) -> dict[str, str]:
    return {
        f"{prefix}_{measure}_{what}_PATH": f"{folder}/{measure.lower()}{ending}.joblib"
        for measure in ("TTFT", "TPOT")
        for what, ending in (("MODEL", ""), ("SCALER", "_scaler"), ("GATED_MODEL", "_gated"))
    }


def add_servers(ctx: KServeContext, pod: Fields, picker: Fields) -> None:
    picker["env"] += variables.from_values(_PICKER)
    training = parts.container(
        defaults.TRAINING_SERVER,
        ctx.settings.image("latency_training"),
        read_only=True,
        ports=[parts.port(_TRAINING_PORT, "training-port")],
        env=variables.from_values(_MODEL | _TRAINING | _files("LATENCY", "/models")),
        resources=parts.resources(("2", "4Gi"), ("4", "8Gi")),
        startupProbe=parts.http_probe("/healthz", _TRAINING_PORT, failures=30),
        livenessProbe=parts.http_probe("/healthz", _TRAINING_PORT, delay=30, period=20),
        readinessProbe=parts.http_probe("/readyz", _TRAINING_PORT, delay=45),
    )
    prediction = parts.container(
        defaults.PREDICTION_SERVER,
        ctx.settings.image("latency_prediction"),
        read_only=True,
        ports=[parts.port(_PREDICTION_PORT, "predict-port")],
        env=variables.from_values(_MODEL | _PREDICTION | _files("LOCAL", "/server_models")),
        resources=parts.resources(("8", "4Gi"), ("28", "8Gi")),
        startupProbe=parts.http_probe("/readyz", _PREDICTION_PORT, failures=60),
        livenessProbe=parts.http_probe(
            "/healthz", _PREDICTION_PORT, delay=15, period=15, timeout=5, failures=5
        ),
        readinessProbe=parts.http_probe("/readyz", _PREDICTION_PORT, delay=10, timeout=5),
    )
    for server, folder, size in ((training, "/models", "20Gi"), (prediction, "/server_models", "10Gi")):
        pod["containers"].append(server)
        parts.mount(pod, server, f"{server['name']}-storage", folder, {"emptyDir": {"sizeLimit": size}})
        parts.mount(pod, server, f"{server['name']}-tmp", "/tmp")
