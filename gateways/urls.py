from django.urls import path, re_path

from gateways.dify import views as dify
from gateways.mcp import views as mcp
from gateways.mem0 import views as mem0

# These clients follow no redirects, so each route answers with or without its last slash.
urlpatterns = [
    re_path(r"^mcp/?$", mcp.endpoint),
    re_path(r"^compat/dify/retrieval/?$", dify.retrieval),
    re_path(r"^compat/mem0/v1/ping/?$", mem0.ping),
    re_path(r"^compat/mem0/v3/memories/add/?$", mem0.add),
    re_path(r"^compat/mem0/v3/memories/search/?$", mem0.search),
    re_path(r"^compat/mem0/v3/memories/?$", mem0.get_all),
    re_path(r"^compat/mem0/v1/memories/?$", mem0.delete_all),
    re_path(r"^compat/mem0/v1/memories/(?P<pk>[^/]+)/?$", mem0.one),
    re_path(r"^compat/mem0/v1/memories/(?P<pk>[^/]+)/history/?$", mem0.history),
    path("compat/mem0/<path:route>", mem0.unsupported),
]
