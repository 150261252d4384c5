import pytest

from esa_lucene import Collection, collect

NEWS = {
    "tiger": ("Predator seen", "A tiger hunts deer in the jungle. Villagers fear the striped cat."),
    "pets": ("Pets", "The dog barks and the furry cat hunts mice. Each pet is a loyal animal."),
    "lion": ("", "A wild lion, a lone predator, will chase any animal."),
    "rail": ("New line", "The railway carries freight and passengers from station to station."),
    "traffic": ("Roads", "Traffic on the paved road: every driver steers a car or a bus."),
    "fuel": ("Engines", "The engine of a vehicle burns fuel on the road."),
    "loans": ("Credit", "The bank lends money and pays interest on a deposit."),
    "coins": ("", "People pay with coins and notes, and keep money in a bank."),
}


def records(news):
    return [{"id": id, "title": title, "text": text} for id, (title, text) in news.items()]


@pytest.fixture
def news_records():
    return records(NEWS)


@pytest.fixture
def news(tiny, tmp_path):
    collect(records(NEWS), tmp_path / "news", tiny)
    with Collection.open(tmp_path / "news") as collection:
        yield collection


@pytest.fixture(scope="session")
def fixed_news(tiny, tmp_path_factory):
    """For the tests that change nothing."""
    collect(records(NEWS), folder := tmp_path_factory.mktemp("news"), tiny)
    with Collection.open(folder, tiny) as collection:
        yield collection


@pytest.fixture
def collected(tiny, tmp_path_factory):
    """Opens a collection of a source, or of {id: text}."""

    def make(source, esa=tiny):
        if isinstance(source, dict):
            source = [{"id": id, "text": text} for id, text in source.items()]
        collect(source, folder := tmp_path_factory.mktemp("collected"), esa)
        return Collection.open(folder, esa)

    return make
