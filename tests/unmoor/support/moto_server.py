"""Serves moto on the loopback port given as the only argument.

moto lacks five reads that unmoor makes, and a failed read stops a deletion. They are answered
here as empty, which is true: moto can hold no CloudTrail event and none of these parts of a cluster.
It also lacks pod identity associations, which are kept here as they were sent.
"""

import json
import re
import sys
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from moto.moto_server.werkzeug_app import (
    DomainDispatcherApplication,
    create_backend_app,
)
from werkzeug import Request, Response, run_simple

EKS_LIST = re.compile(r"/clusters/[^/]+/([a-z-]+)")
EKS_LISTS = {
    "access-entries": "accessEntries",
    "addons": "addons",
    "capabilities": "capabilities",
    "pod-identity-associations": "associations",
}
ASSOCIATIONS: list[dict[str, object]] = []
MOTO = DomainDispatcherApplication(create_backend_app)


def missing_list(request: Request) -> str | None:
    """The name of the list in the reply, if this is one of the reads that moto lacks."""
    if request.headers.get("X-Amz-Target", "").endswith(".LookupEvents"):
        return "Events"
    if request.method == "GET" and (match := EKS_LIST.fullmatch(request.path)):
        return EKS_LISTS.get(match[1])
    return None


def association(request: Request) -> dict[str, object] | None:
    """The association that this request makes or reads, if it is about one."""
    match request.method, request.path.split("/"):
        case "POST", ["", "clusters", cluster, "pod-identity-associations"]:
            own = {"clusterName": cluster, "associationId": str(len(ASSOCIATIONS))}
            ASSOCIATIONS.append(request.get_json(force=True) | own)
            return ASSOCIATIONS[-1]
        case "GET", ["", "clusters", _, "pod-identity-associations", number]:
            return ASSOCIATIONS[int(number)]
    return None


def application(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    request, document = Request(environ), dict[str, object]()
    if name := missing_list(request):
        document[name] = []
    elif found := association(request):
        document["association"] = found
    own = Response(json.dumps(document), content_type="application/json")
    reply: Iterable[bytes] = (own if document else MOTO)(environ, start)
    return reply


if __name__ == "__main__":
    run_simple("127.0.0.1", int(sys.argv[1]), application, threaded=True)
