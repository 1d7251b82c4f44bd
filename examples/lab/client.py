"""A client of the mutrig daemon. It needs grpcio and grpcio-tools, and proto/ on PYTHONPATH."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import grpc

messages, services = grpc.protos_and_services("mutrig/v1/service.proto")
requests = grpc.protos("mutrig/v1/request.proto")
events = grpc.protos("mutrig/v1/event.proto")


class Lab:
    def __init__(self, address: str, token: str, authorities: Path | None = None) -> None:
        """Without `authorities` it uses no TLS, which only a daemon on loopback allows."""
        options = [("grpc.max_receive_message_length", -1)]
        if authorities is None:
            self.channel = grpc.insecure_channel(address, options)
        else:
            trust = grpc.ssl_channel_credentials(authorities.read_bytes())
            self.channel = grpc.secure_channel(address, trust, options)
        self.jobs = services.JobsStub(self.channel)
        self.metadata = [("authorization", f"Bearer {token}")]

    def submit(self, directory: Path, campaign: str, files: Iterable[str], target: str) -> str:
        upload = [
            requests.File(path=name, content=(directory / name).read_bytes())
            for name in [campaign, *files]
        ]
        request = requests.JobRequest(file=campaign, files=upload, target=target, run={})
        return str(self.jobs.Submit(request, metadata=self.metadata).id)

    def watch(self, job: str, after: int = 0) -> Iterator[Any]:
        """Yields each event once, however often the connection is lost."""
        while True:
            try:
                request = messages.WatchRequest(job=job, after=after)
                for event in self.jobs.Watch(request, metadata=self.metadata):
                    after = event.sequence
                    yield event
                return
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
                time.sleep(1)

    def report(self, job: str) -> Any:
        return self.jobs.GetReport(messages.JobName(job=job), metadata=self.metadata)
