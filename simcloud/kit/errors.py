"""The errors that an API returns. Each docstring is the error's entry in the skill's catalogue."""

from pydantic import BaseModel, JsonValue, ValidationError

from formats.documents import explain


class ApiError(Exception):
    status: int
    code: str

    def __init__(self, message: str) -> None:
        # It may quote a name that is not valid Unicode, which JSON and so the evidence could not hold.
        super().__init__(message.encode(errors="replace").decode())

    def body(self) -> dict[str, JsonValue]:
        return {"error": {"code": self.code, "message": str(self)}}


class InvalidError(ApiError):
    """The request is malformed, or refers to something that cannot be used. The message names the field."""

    status, code = 400, "invalid"


class UnauthenticatedError(ApiError):
    """The token is missing, unknown or revoked."""

    status, code = 401, "unauthenticated"


class DeniedError(ApiError):
    """No policy allows the action, or one denies it. The message names the principal, action and resource."""

    status, code = 403, "denied"


class NotFoundError(ApiError):
    """There is no such resource, kind or verb."""

    status, code = 404, "not_found"


class ConflictError(ApiError):
    """The resource's state forbids this now: another change is running, or something depends on it."""

    status, code = 409, "conflict"


class TooLargeError(ApiError):
    """A stated limit was passed."""

    status, code = 413, "too_large"


class FailedError(ApiError):
    """The request was valid, but the work failed: an instance did not become ready, or a job exited with an error."""

    status, code = 422, "failed"


def validated[M: BaseModel](model: type[M], data: object, field: str = "") -> M:
    """`data` is JSON text, as bytes, or values that were already parsed."""
    try:
        return model.model_validate_json(data or b"{}") if isinstance(data, bytes) else model.model_validate(data)
    except ValidationError as error:
        raise InvalidError(f"{field}: {explain(error)}" if field else explain(error)) from None
