"""The only code that imports Harbor: our environment, our agents, and one run of its `Trial`."""

import os

# Set before Harbor loads, because it and litellm otherwise call home.
os.environ["HARBOR_TELEMETRY"] = "0"
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
# Both would also load .env into the environment, from where Harbor's agents pass keys into their containers.
os.environ["PYTHON_DOTENV_DISABLED"] = "1"
