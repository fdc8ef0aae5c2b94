"""Every kind of resource. Each depends only on those before it, so this is also the order of `apply`."""

from simcloud.identity.routes import BINDING, POLICY, PRINCIPAL
from simcloud.jobs.routes import JOB
from simcloud.organisation.routes import ENVIRONMENT, PROJECT
from simcloud.postgres.routes import DATABASE
from simcloud.releases.routes import RELEASE
from simcloud.secrets.routes import SECRET
from simcloud.services.routes import SERVICE

KINDS = (PROJECT, ENVIRONMENT, PRINCIPAL, POLICY, BINDING, SECRET, DATABASE, RELEASE, JOB, SERVICE)
