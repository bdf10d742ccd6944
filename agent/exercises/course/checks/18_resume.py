from threadglass import Trial

LESSON = "resuming"
HINTS = [
    "After the failure, `graph.get_state(config).next` is `('ship',)`. The thread knows where it "
    "stopped.",
    "Any input starts the graph from `START` again, on top of the saved state.",
    "`graph.invoke(None, config)` goes on from the checkpoint. Only the first attempt needs the "
    "order.",
]


class Payments(list[str]):
    count_made = 0

    def append(self, item: str) -> None:
        self.count_made += 1
        super().append(item)


def order(trial: Trial, item: str, outages: int) -> None:
    trial.get("outages")[:] = ["The warehouse is offline"] * outages
    trial.call("place_order", item, trial.config())
    assert trial.state().values.get("status") == "shipped", "The order was never shipped."


def check_smooth(trial: Trial) -> None:
    """With no outage, each order is paid for and shipped."""
    item = trial.word()
    order(trial, item, 0)
    order(trial, item, 0)
    assert trial.get("payments") == [item, item], "Two orders in a thread need two payments."


def check_outages(trial: Trial) -> None:
    """After outages, it is shipped and was paid for once."""
    trial.program.payments = payments = Payments()
    order(trial, trial.word(), outages := trial.random.randint(2, 4))
    count = payments.count_made
    assert count == 1, (
        f"After {outages} outages the customer had paid {count} times. Sending the input again "
        "runs every node again."
    )
