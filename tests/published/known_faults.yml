# Published wheels whose faults are known. Each entry is a rule glob and a subject, which covers what is under it.
# Beyond `finds`, nothing under `never` may be reported, and nothing more severe than `others`.

nightly-20250514:
  old: skypilot_nightly-1.0.0.dev20250513-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250514-py3-none-any.whl
  verdict: fail
  finds:
    - module-removed sky.utils.context
    - module-removed sky.utils.context_utils
    - name-removed sky.sky_logging.EnvAwareHandler
    - signature-changed sky.skylet.log_lib.process_subprocess_stream
  never:
    - dependency-* *
    - file-removed sky/dashboard
  others: warning

nightly-20250710:
  old: skypilot_nightly-1.0.0.dev20250709-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250710-py3-none-any.whl
  verdict: pass
  finds:
    - schema-changed sky/jobs/state.py
    - schema-changed sky/skylet/job_lib.py
    - name-removed sky.skylet.constants.SPOT_DASHBOARD_REMOTE_PORT
  never:
    - dependency-* *
    - file-removed sky/dashboard
  others: warning

nightly-20250906:
  old: skypilot_nightly-1.0.0.dev20250904-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250906-py3-none-any.whl
  verdict: pass
  finds:
    - signature-changed sky.server.requests.requests.clean_finished_requests_with_retention
    - signature-changed sky.provision.nebius.utils.launch
  never:
    - dependency-* *
    - import-undeclared *
    - file-removed sky/dashboard
  others: warning

nightly-20250927:
  old: skypilot_nightly-1.0.0.dev20250925-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250927-py3-none-any.whl
  verdict: fail
  finds:
    - migration-added sky/schemas/db/global_user_state/009_last_activity_and_launched_at.py
    - dependency-changed bcrypt
    - signature-changed sky.client.sdk.local_up
  never:
    - dependency-* *
    - signature-changed sky.client.cli.command
    - file-removed sky/dashboard
  others: warning

nightly-20251021:
  old: skypilot_nightly-1.0.0.dev20251019-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20251021-py3-none-any.whl
  verdict: pass
  finds:
    - signature-changed sky.client.sdk.tail_provision_logs
    - name-removed sky.server.requests.payloads.ClusterNameBody
  never:
    - dependency-* *
    - signature-changed sky.client.cli.command
    - signature-changed sky.server.server.provision_logs
    - file-removed sky/dashboard
  others: warning

nightly-20250910:
  old: skypilot_nightly-1.0.0.dev20250909-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250910-py3-none-any.whl
  verdict: fail
  finds:
    - dependency-unpinned asyncpg
    - dependency-unpinned ray
  never:
    - file-removed sky/dashboard
  others: warning

nightly-20250912:
  old: skypilot_nightly-1.0.0.dev20250910-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250912-py3-none-any.whl
  verdict: fail
  finds:
    - migration-added sky/schemas/db/global_user_state/008_skylet_ssh_tunnel_metadata.py
    - module-removed sky.client.cli.git
  never:
    - file-removed sky/dashboard
  others: warning

nightly-20251017:
  old: skypilot_nightly-1.0.0.dev20251016-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20251017-py3-none-any.whl
  verdict: pass
  never:
    - file-removed sky/dashboard
  others: warning

nightly-20250723:
  old: skypilot_nightly-1.0.0.dev20250720-py3-none-any.whl
  new: skypilot_nightly-1.0.0.dev20250723-py3-none-any.whl
  verdict: fail
  finds:
    - migration-removed sky/schemas/db/skypilot_config/001_initial_schema.py
  never:
    - file-removed sky/dashboard
  others: warning

schema-empty-wheel:
  old: schema-0.7.5-py2.py3-none-any.whl
  new: schema-0.7.6-py2.py3-none-any.whl
  verdict: fail
  finds:
    - module-removed schema
  others: error

river-subpackages-lost:
  old: river-0.23.0-cp312-cp312-manylinux_2_28_x86_64.whl
  new: river-0.24.0-cp312-cp312-manylinux_2_28_x86_64.whl
  verdict: fail
  finds:
    - module-removed river.linear_model
  others: error

locust-py-typed:
  old: locust-2.14.0-py3-none-any.whl
  new: locust-2.14.1-py3-none-any.whl
  finds:
    - file-removed locust/py.typed
  others: error

markupsafe-soft-unicode:
  old: MarkupSafe-2.0.1-cp39-cp39-manylinux_2_5_x86_64.manylinux1_x86_64.manylinux_2_12_x86_64.manylinux2010_x86_64.whl
  new: MarkupSafe-2.1.0-cp39-cp39-manylinux_2_17_x86_64.manylinux2014_x86_64.whl
  verdict: fail
  finds:
    - export-removed markupsafe.soft_unicode
  others: error

httpx-proxies-argument:
  old: httpx-0.27.2-py3-none-any.whl
  new: httpx-0.28.0-py3-none-any.whl
  finds:
    - signature-changed httpx.Client
  others: error

ibm-db-sa-packaging:
  old: ibm_db_sa-0.4.2-py3-none-any.whl
  new: ibm_db_sa-0.4.3-py3-none-any.whl
  finds:
    - import-undeclared packaging
  others: error

docker-six-dropped:
  old: docker-4.4.4-py2.py3-none-any.whl
  new: docker-5.0.0-py2.py3-none-any.whl
  finds:
    - import-undeclared six
  others: error

repowise-new-subpackage:
  old: repowise-0.3.1-py3-none-any.whl
  new: repowise-0.4.0-py3-none-any.whl
  verdict: fail
  finds:
    - import-missing repowise.core.ingestion.resolvers.dotnet
  others: error

omegaconf-invalid-requirement:
  old: omegaconf-2.0.0-py3-none-any.whl
  new: omegaconf-2.0.1-py3-none-any.whl
  verdict: fail
  finds:
    - metadata-invalid pyyaml
  others: error

typer-extra-removed:
  old: typer-0.11.1-py3-none-any.whl
  new: typer-0.12.0-py3-none-any.whl
  verdict: fail
  finds:
    - extra-removed all
  others: error

api4jenkins-walrus:
  old: api4jenkins-1.15.0-py3-none-any.whl
  new: api4jenkins-2.0.0-py3-none-any.whl
  verdict: fail
  finds:
    - syntax-too-new api4jenkins/__init__.py
  others: error

biotrainer-script-stale:
  old: biotrainer-1.4.0-py3-none-any.whl
  new: biotrainer-2.0.0-py3-none-any.whl
  verdict: fail
  finds:
    - entry-point-broken biotrainer
  others: error

cdflib-tests:
  old: cdflib-1.2.6-py3-none-any.whl
  new: cdflib-1.3.0-py3-none-any.whl
  finds:
    - top-level-added tests
  others: error

litellm-prisma-drop-columns:
  old: litellm_proxy_extras-0.4.53-py3-none-any.whl
  new: litellm_proxy_extras-0.4.54-py3-none-any.whl
  verdict: fail
  finds:
    - migration-destructive litellm_proxy_extras/migrations/20260311180521_schema_sync/migration.sql
  others: error

jupyterhub-alembic-drop:
  old: jupyterhub-0.7.2-py3-none-any.whl
  new: jupyterhub-0.8.0-py3-none-any.whl
  verdict: fail
  finds:
    - migration-destructive jupyterhub/alembic/versions/3ec6993fe20c_encrypted_auth_state.py
  others: error

airflow-alembic-heads:
  old: apache_airflow-1.10.3-py2.py3-none-any.whl
  new: apache_airflow-1.10.4-py2.py3-none-any.whl
  verdict: fail
  finds:
    - migration-conflict airflow/migrations/versions
  others: error

dagster-postgres-alembic-lost:
  old: dagster_postgres-0.10.7-py3-none-any.whl
  new: dagster_postgres-0.10.8-py3-none-any.whl
  verdict: fail
  finds:
    - migration-removed dagster_postgres/event_log/alembic/versions/07f83cc13695_create_run_id_idx.py
  others: error

celery-results-remove-field:
  old: django_celery_results-1.1.2-py2.py3-none-any.whl
  new: django_celery_results-1.2.0-py2.py3-none-any.whl
  verdict: fail
  finds:
    - migration-destructive django_celery_results/migrations/0007_remove_taskresult_hidden.py
  others: error

celery-results-migration-edited:
  old: django_celery_results-2.1.0-py2.py3-none-any.whl
  new: django_celery_results-2.2.0-py2.py3-none-any.whl
  verdict: fail
  finds:
    - migration-edited django_celery_results/migrations/0009_groupresult.py
  others: error

clean-opentelemetry-namespace:
  old: opentelemetry_api-1.34.0-py3-none-any.whl
  new: opentelemetry_api-1.34.1-py3-none-any.whl
  verdict: pass
  others: notice

clean-iniconfig-module-to-package:
  old: iniconfig-1.0.1-py3-none-any.whl
  new: iniconfig-1.1.1-py2.py3-none-any.whl
  verdict: pass
  others: notice

clean-tomli-mypyc:
  old: tomli-2.1.0-py3-none-any.whl
  new: tomli-2.2.1-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl
  verdict: pass
  may-find:
    - platform-dropped *
  others: notice

clean-rich-poetry:
  old: rich-13.9.3-py3-none-any.whl
  new: rich-13.9.4-py3-none-any.whl
  verdict: pass
  others: notice

clean-optuna-alembic:
  old: optuna-3.6.0-py3-none-any.whl
  new: optuna-3.6.1-py3-none-any.whl
  verdict: pass
  others: notice
