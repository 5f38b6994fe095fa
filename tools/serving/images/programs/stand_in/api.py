"""The routes of one API server."""

from aiohttp import web
from aiohttp.typedefs import Handler

from .completions import Completions
from .engine import Engine
from .pod import Pod, RefusalError
from .responses import Responses


def application(pod: Pod, engine: Engine) -> web.Application:
    @web.middleware
    async def report_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except RefusalError as refusal:
            error = {"message": str(refusal), "code": refusal.status}
            return web.json_response(pod.signed({"error": error}), status=refusal.status)

    @web.middleware
    async def count_answers(request: web.Request, handler: Handler) -> web.StreamResponse:
        response = await handler(request)
        if request.path not in ("/health", "/metrics"):
            engine.answers[f"{response.status // 100}xx"] += 1
        return response

    async def health(_: web.Request) -> web.Response:
        return web.Response()

    async def metrics(_: web.Request) -> web.Response:
        return web.Response(text=engine.metrics())

    async def models(_: web.Request) -> web.Response:
        options = pod.options
        cards = [{"id": name, "root": str(options.model), "parent": None} for name in options.names]
        for name, folder in options.adapters.items():
            cards.append({"id": name, "root": str(folder), "parent": options.names[0]})
        listing = {"object": "list", "data": [{"object": "model", **card} for card in cards]}
        return web.json_response(pod.signed(listing))

    completions, responses = Completions(pod, engine), Responses(pod, engine)
    app = web.Application(middlewares=[count_answers, report_refusals])
    app.add_routes(
        [
            web.get("/health", health),
            web.get("/metrics", metrics),
            web.get("/v1/models", models),
            web.post("/v1/completions", completions.create),
            web.post("/v1/chat/completions", completions.create),
            web.post("/v1/responses", responses.create),
            web.get("/v1/responses/{id}", responses.get),
            web.post("/v1/responses/{id}/cancel", responses.cancel),
        ]
    )
    return app
