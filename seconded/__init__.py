"""Wiring, and what spans the apps. These modules are internal: the public Python API is `seconded_client`.

Configuration       instance (the home folder), outside (the operator's services), settings, logs, gunicorn_log
Processes           wsgi, gunicorn_hooks, celery, scheduler, pulse; embedded/ runs the servers that come with it
Requests            urls, api_urls, middleware, views, status, monitoring/
Server commands     cli and commands/, which start without Django, and what they call once it is loaded:
                    operating, onboarding, catching_up
Across the apps     accounts/, home/, policy/, gateways/, imports/, exports/, demo/
"""
