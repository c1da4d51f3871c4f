"""Asks for a refund, and waits until that is decided. It needs only Python's standard library."""

import json
import os
import sys
import uuid
from urllib.parse import quote
from urllib.request import Request, urlopen


def call(path, body=None):
    request = Request(
        os.environ["COUNTERSIGN_INBOX_URL"] + "/v1" + path,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": "Bearer " + os.environ["COUNTERSIGN_TOKEN"], "Content-Type": "application/json"},
    )
    with urlopen(request, timeout=90) as response:
        return json.load(response)


job, arguments = sys.argv[1], json.loads(sys.argv[2])
run = call(f"/jobs/{job}/runs", {"input": arguments, "callId": str(uuid.uuid4())})
while run["status"] == "pending":
    run = call(f"/runs/{quote(run['runId'], safe='')}?wait=30")
print(run["message"])
sys.exit(0 if run["status"] == "done" else 1)
