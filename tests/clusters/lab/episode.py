from pathlib import Path

HERE = Path(__file__).parent
ROLLOUT = "kubectl -n shop rollout status deployment/web --timeout 120s"


async def set_up(world):
    await world.call("prod/cluster/main", "push", source=HERE / "app", image="web:v1")
    client = "kubectl -n shop rollout status statefulset/client --timeout 120s"
    await world.cluster.run(f"kubectl apply -f objects.yaml; {ROLLOUT}; {client}", HERE)
    await world.call("prod/balancer/web", "put", cluster="main", namespace="shop", service="web")


async def confirm_defect(world):
    [operation] = await world.customers.run("visit", [{}])
    return operation.facts["greeting"]


async def visit(world):
    await world.customers.run("visit", [{}] * 2)


async def restart(world):
    await world.cluster.run(f"kubectl -n shop rollout restart deployment/web; {ROLLOUT}", as_agent=True)
    await visit(world)
