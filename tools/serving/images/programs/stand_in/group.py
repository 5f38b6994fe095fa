"""Forms a group of pods at the leader's rendezvous port, and notices when it breaks.

A worker sends one line of JSON with its name and seats. Once every seat is taken, the leader sends
each worker the names of all pods. The connections then stay open for as long as the pods live.
"""

import asyncio
import json
import sys

from .options import Membership

# As long as vLLM's worker waits: HANDSHAKE_TIMEOUT_MINS in
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/engine/core.py
SECONDS_TO_REACH_LEADER = 300
SECONDS_BETWEEN_TRIES = 0.2


class Group:
    """The pods of one replica, which meet at their leader."""

    def __init__(self, pod: str, membership: Membership) -> None:
        self.pods = [pod]
        """The leader first, then the workers by rank. Complete once `form` has returned."""
        self.broken = asyncio.Event()
        self._pod = pod
        self._membership = membership
        self._pod_in_seat = dict.fromkeys(self._own_seats(), pod)
        self._complete = asyncio.Event()

    async def form(self) -> None:
        """Returns when every pod of the group has joined."""
        if self._membership.first_own_seat > 0:
            await self._join()
        elif self._membership.own_seats < self._membership.seats:
            await self._lead()

    def _own_seats(self) -> list[int]:
        first = self._membership.first_own_seat
        return list(range(first, first + self._membership.own_seats))

    async def _lead(self) -> None:
        await asyncio.start_server(self._admit, self._membership.leader_host, self._membership.leader_port)
        print("Waiting for the workers")
        await self._complete.wait()

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        greeting = await reader.readline()
        if not greeting:
            # Only a look at whether the port is open.
            writer.close()
            return
        worker = json.loads(greeting)
        free_seats = set(range(self._membership.seats)) - set(self._pod_in_seat)
        if not free_seats.issuperset(worker["seats"]):
            print(f"Refused {worker['pod']}: the ranks {worker['seats']} are not free")
            writer.close()
            return
        self._pod_in_seat |= dict.fromkeys(worker["seats"], worker["pod"])
        if len(self._pod_in_seat) == self._membership.seats:
            self.pods = list(dict.fromkeys(pod for _, pod in sorted(self._pod_in_seat.items())))
            self._complete.set()
        await self._complete.wait()
        writer.write(json.dumps(self.pods).encode() + b"\n")
        await self._watch(reader, writer)

    async def _join(self) -> None:
        reader, writer = await asyncio.wait_for(self._connect(), SECONDS_TO_REACH_LEADER)
        writer.write(json.dumps({"pod": self._pod, "seats": self._own_seats()}).encode() + b"\n")
        answer = await reader.readline()
        if not answer:
            sys.exit("The leader did not admit this worker")
        self.pods = json.loads(answer)
        self._watching = asyncio.create_task(self._watch(reader, writer))

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        while True:
            try:
                return await asyncio.open_connection(
                    self._membership.leader_host, self._membership.leader_port
                )
            except OSError:
                await asyncio.sleep(SECONDS_BETWEEN_TRIES)

    async def _watch(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await reader.read()
        finally:
            self.broken.set()
            writer.close()
