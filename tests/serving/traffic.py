"""Keeps streaming requests going through the gateway, and counts those that fail."""

import http.client
import threading
import time
from collections import Counter

from tests.serving.gateway import chat

TOKEN_SECONDS = 0.5
# Three clients with streams of 2 seconds, and one whose streams outlast a stopping pod's preStop.
_TOKENS = (4, 4, 4, 40)
_MOST_SECONDS, _MOST_REQUESTS = 900, 1000
_PAUSE_AFTER_A_FAILURE = 0.5


class Traffic:
    """A request has failed unless its stream brought every token and then its end."""

    def __init__(self, gateway, path, model):
        self._gateway, self._path, self._model = gateway, f"{path}/v1/chat/completions", model
        self._outcomes, self._stopped = [], threading.Event()
        self._clients = [threading.Thread(target=self._send_all, args=(tokens,)) for tokens in _TOKENS]
        self.pods = Counter()

    def __enter__(self):
        for client in self._clients:
            client.start()
        return self

    def wait_for_running_streams(self):
        time.sleep(max(_TOKENS) * TOKEN_SECONDS + 5)

    def stop(self):
        """Sends no more. The streams that have begun go on."""
        self._stopped.set()

    def __exit__(self, *_):
        self.stop()
        for client in self._clients:
            client.join()

    @property
    def sent(self):
        return len(self._outcomes)

    @property
    def failures(self):
        return [outcome for outcome in self._outcomes if outcome]

    def _failure_of(self, tokens, number):
        body = chat(self._model, f"Question {number}", max_tokens=tokens)
        try:
            events = list(self._gateway.stream(self._path, body))
        except (OSError, http.client.HTTPException) as error:
            return repr(error)
        chunks = [event for event in events if event != "[DONE]" and event.get("choices")]
        if len(chunks) != tokens or events[-1] != "[DONE]":
            return f"the stream ended after {len(chunks)} of {tokens} tokens"
        self.pods[chunks[0]["sandbox"]["pod"]] += 1
        return None

    def _send_all(self, tokens):
        deadline = time.monotonic() + _MOST_SECONDS
        for number in range(_MOST_REQUESTS):
            if self._stopped.is_set() or time.monotonic() > deadline:
                return
            failure = self._failure_of(tokens, number)
            self._outcomes.append(failure and f"{time.strftime('%X')} {failure}")
            if failure:
                time.sleep(_PAUSE_AFTER_A_FAILURE)
