use guard_kit::{Places, Rule};
use shell_analysis::Run;
use shell_analysis::text::{any_matches, pieces};

/// Also broken by a query, such as `DROP TABLE`.
pub const DROP: Rule = Rule::deny(
    "database-drop",
    "drop a database, schema, table or column with all its data",
    "Take a dump first, and leave the drop to the user.",
)
.commands(&[
    "dropdb|pg_dropcluster|pg_resetwal !--version",
    "mysqladmin|mariadb-admin .. drop",
    "mongorestore --drop",
    "pg_restore -c|--clean -d|--dbname",
    "bq rm",
    "cbt deletetable|deleteinstance|deleteallrows",
    "influx bucket|org delete",
    "etcdctl del --prefix|--from-key",
    "kafka-topics|kafka-topics.sh --delete",
    "rabbitmqctl reset|force_reset",
    "curl .. DELETE|-XDELETE .. *:9200/* !*/_doc/*|*/_search*",
    "curl .. *:9200/* -XDELETE !*/_doc/*|*/_search*",
]);

/// Also broken by a query, such as `TRUNCATE` or `DELETE` with no `WHERE`.
pub const ALL_ROWS: Rule = Rule::deny(
    "database-all-rows",
    "delete or overwrite every row, document or key",
    "Narrow it to the records meant, with a `WHERE` clause or a filter.",
)
.commands(&["redis-cli|valkey-cli|keydb-cli flushall|flushdb|Flush*|FLUSH*"]);

pub const RESET: Rule = Rule::deny(
    "database-reset",
    "empty the application's database",
    "Migrate forward instead, or run it against the test database.",
)
.commands(&[
    "rails|rake .. db:drop*|db:reset*|db:purge*|db:migrate:reset|db:truncate_all|db:seed:replant",
    "rails|rake .. db:schema:load*|db:structure:load",
    "manage.py|django-admin|django flush|reset_db|reset_schema",
    "manage.py|django-admin|django migrate * zero !--plan|--fake",
    "artisan|sail .. migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
    "console|symfony .. doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load|d:d:d !--append|--dump-sql",
    "prisma migrate reset",
    "prisma db push --force-reset|--accept-data-loss",
    "drizzle-kit push --force",
    "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
    "typeorm*|mikro-orm* schema:drop|schema:fresh|migration:fresh",
    "knex migrate:rollback --all",
    "ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
    "mix .. ecto.drop|ecto.reset",
    "mix ecto.rollback --all",
    "alembic|flask .. downgrade base !--sql",
    "dotnet ef database drop",
    "dotnet ef database update 0",
    "flyway .. clean",
    "liquibase .. dropAll|drop-all",
    "mvn|mvnw|gradle|gradlew .. flyway:clean|flywayClean|liquibase:dropAll",
    "diesel|sqlx database|db reset|drop",
    "cargo sqlx database|db reset|drop",
    "dbmate|migrate drop",
    "goose .. reset",
    "atlas schema clean",
    "supabase db reset",
    "wp db reset|drop|clean",
    "wp site empty",
    "drush sql-drop|sql:drop",
    "heroku pg:reset",
])
.unless(is_for_tests);

/// Programs that pick their database by a setting, and those settings with the strongest first. Prisma, for one,
/// takes no notice of `NODE_ENV`.
const SELECTORS: [(&str, &str); 6] = [
    ("rails", "RAILS_ENV|RACK_ENV"),
    ("rake", "RAILS_ENV|APP_ENV|RACK_ENV|SINATRA_ENV"),
    ("mix", "MIX_ENV"),
    ("artisan|sail|console|symfony", "--env|APP_ENV|SYMFONY_ENV"),
    ("sequelize*|knex|ace|typeorm*|mikro-orm*", "--env|NODE_ENV"),
    ("manage.py|django*|flask|alembic|atlas", "--env|DJANGO_ENV|FLASK_ENV|APP_ENV"),
];

/// A test database is rebuilt all the time.
fn is_for_tests(run: &Run, _: &Places) -> bool {
    let Some((_, names)) = SELECTORS.iter().find(|(programs, _)| any_matches(programs, &run.program)) else {
        return false;
    };
    let inherited = run.environment.iter().map(|(name, value)| (&**name, &**value));
    let settings = inherited.chain(run.args.iter().filter_map(|arg| arg.split_once('=')));
    let chosen = pieces(names, b'|').find_map(|wanted| settings.clone().rfind(|(name, _)| *name == wanted));
    matches!(chosen, Some((_, "test" | "testing")))
}
