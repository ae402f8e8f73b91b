"""What each stage of a protocol adds to a patient's bill."""

from collections.abc import Iterable, Sequence

from svmea_core.data.tariff.prices import BillLine, Tariff


def stage_bills(
    tariff: Tariff, stages: Iterable[Sequence[BillLine]], new_visits: bool
) -> list[list[BillLine]]:
    """Each stage's bill, from its `Tariff.items`. No order is paid for twice. A shared fee is paid
    once or, with new visits, at every stage that takes a new order from its group."""
    done: set[str] = set()
    paid: set[str] = set()
    bills = []
    for lines in stages:
        bill = [line for line in lines if line.item not in done]
        done.update(line.item for line in bill)
        for group in dict.fromkeys(line.group for line in bill if line.group):
            if new_visits or group not in paid:
                note = "Paid again at this visit" if group in paid else ""
                bill.append(BillLine(f"Shared fee: {group}", tariff.fees[group], note))
                paid.add(group)
        bills.append(bill)
    return bills


def stage_prices(
    tariff: Tariff, stages: Iterable[Sequence[BillLine]], new_visits: bool
) -> list[int]:
    return [sum(line.cents for line in bill) for bill in stage_bills(tariff, stages, new_visits)]
