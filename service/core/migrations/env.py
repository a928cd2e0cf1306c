"""Alembic's entry point. `migrate` supplies the connection and owns the transaction."""

from alembic import context

from service.core.db import Model
from service.core.migrations import search_triggers

connection = context.config.attributes["connection"]
context.configure(
    connection=connection,
    target_metadata=Model.metadata,
    include_name=search_triggers.is_modelled,
    render_as_batch=True,
    transactional_ddl=True,
)
search_triggers.remove(connection)
context.run_migrations()
search_triggers.install(connection)
