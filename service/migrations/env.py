"""Alembic's entry point. `migrate` supplies the connection and owns the transaction."""

from alembic import context

from service.db import Model

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Model.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()
