import pytest

from tests.builders import running_service


@pytest.fixture(scope="package")
def service(trained):
    with running_service("--model", trained("bilstm")) as address:
        yield address
