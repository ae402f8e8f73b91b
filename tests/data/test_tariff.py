from dataclasses import replace
from itertools import compress, product

import numpy as np
import pytest

from svmea_core.data.examples import load_example
from svmea_core.data.export import csv_bytes, workbook
from svmea_core.data.tariff.amounts import parse_amount
from svmea_core.data.tariff.file import read_tariff, tariff_frame
from svmea_core.data.tariff.prices import Price, Tariff, to_cents
from svmea_core.errors import InputError

GROUPED = "attribute,group,first_cost,further_cost\n"


def read(text, names=("TSH", "Na (mmol/L)"), **more):
    return read_tariff(text.encode(), "prices.csv", names, **more)


@pytest.mark.parametrize(
    ("key", "numbers", "cents"),
    [
        ("pima", [2, 3], 1861),
        ("pima", [1, 2, 3, 6, 7], 2161),
        ("pima", [2, 5, 6], 3929),
        ("pima", range(1, 9), 4429),
        ("heart", [1, 3, 6, 10, 12], 19540),
        ("heart", [3, 8, 9, 10, 12], 29310),
        ("heart", [3, 6, 10, 12], 19440),
        ("heart", range(1, 14), 32397),
    ],
)
def test_the_papers_eight_totals(key, numbers, cents):
    data, tariff = load_example(key)
    names = data.cohort.names
    mask = np.isin(np.arange(1, len(names) + 1), numbers)
    assert tariff.cost(compress(names, mask)) == cents
    assert tariff.pricing(names).costs(mask[None])[0] == cents


def test_fti_costs_the_tests_behind_it_and_tbg_is_in_no_panel():
    data, tariff = load_example("hypothyroid")
    assert tariff.cost(["FTI"]) == tariff.cost(["FTI", "TT4 (nmol/L)", "T4U"]) == 1451 + 931
    assert [line.note for line in tariff.bill(["FTI"])].count("Needed for “FTI”") == 2
    assert tariff.offered(data.cohort.names) == data.cohort.names[:-1]
    with pytest.raises(InputError, match="TBG"):
        tariff.cost(["TBG"])
    with pytest.raises(ValueError, match="not available"):
        tariff.pricing(["TBG"]).costs(np.array([[True]]))


def test_bundles_and_tests_that_are_always_taken():
    prices = {"hb": Price(0, "count"), "wbc": Price(0, "count"), "age": Price(50, status="always")}
    tariff = Tariff(prices, {"count": 800}, "€")
    assert [tariff.cost(panel) for panel in ([], ["hb"], ["hb", "wbc", "age"])] == [50, 850, 850]
    assert list(tariff.pricing(["hb", "age", "unpriced"]).always) == [False, True, False]
    assert tariff.offered(["hb", "unpriced"]) == ("hb",)
    assert tariff.show(123456) == "€1,234.56"


def test_without_prices_a_cost_is_a_count():
    tariff = Tariff()
    assert [tariff.show(tariff.cost(panel)) for panel in ("a", "abc")] == [
        "1 test",
        "3 tests",
    ]
    assert list(tariff.pricing("abc").costs(np.tri(3, dtype=bool))) == [100, 200, 300]


@pytest.mark.parametrize("seed", range(20))
def test_pricing_many_panels_agrees_with_each_bill(seed):
    rng, names = np.random.default_rng(seed), "abcdefg"
    prices = {
        name: Price(
            int(rng.integers(0, 5000)),
            str(rng.choice(["", "x", "y"])),
            "always" if rng.random() < 0.1 else "optional",
            tuple(compress(names, rng.random(position) < 0.2)),
        )
        for position, name in enumerate(names)
    }
    for name in compress(names, rng.random(len(names)) < 0.4):
        prices[name] = replace(prices[name], cents=600, group="x", bundle="count")
    tariff, offered = Tariff(prices, {"x": 210, "y": 8630}), names[1:]
    masks = np.array(list(product([False, True], repeat=len(offered))))
    costs = tariff.pricing(offered).costs(masks)
    assert costs.dtype == np.int64
    assert list(costs) == [tariff.cost(compress(offered, mask)) for mask in masks]


def test_cents_are_exact():
    assert all(to_cents(cents / 100) == cents for cents in range(20_000))
    assert to_cents(1.005) == 101


@pytest.mark.parametrize(
    "text",
    [
        "attribute,cost\nTSH,1022.78\nNa (mmol/L),0\n",
        'Attribute,Cost\n"TSH ","$1,022.78"\n\nNA,$0.00\n',
        "test;price\ntsh;1.022,78 €\nNa;0 €\n",
        "Price list 2026\n\nTest;Cost (€)\nTSH;1 022,78\nNa;free\nTotal;1 022,78\n",
        GROUPED + "TSH,,1022.78,\nNa,,0,0\n",
    ],
)
def test_tariffs_as_they_are_typed(text):
    assert read(text).prices == {"TSH": Price(102278), "Na (mmol/L)": Price(0)}


def test_a_column_that_is_not_a_predictor_may_be_priced():
    assert read("attribute,cost\nTSH,2\nT3,1\n", ["TSH"], other_columns=["T3"]).cost(["TSH"]) == 200


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("attribute,cost\nTSH,\nNa,1\n", "“TSH” has no price"),
        ("attribute,cost\nNa,1\n", "no row for “TSH”"),
        ("attribute,cost\n", "no row for"),
        ("attribute,cost\nTSH,1\nNa,1\nTHS,2\n", "no column “THS”"),
        ("attribute,cost\nTSH,1\nNa,1\ntsh,2\n", "more than one row for “TSH”"),
        ("attribute,cost\nTSH,-1\nNa,1\n", "“TSH” is negative"),
        ("attribute,cost\nTSH,ask\nNa,1\n", "“TSH” is not a number"),
        ("attribute,cost\nTSH,12*\nNa,1\n", "“TSH” is not a number"),
        ("attribute,cost\nTSH,1e300\nNa,1\n", "price of “TSH”"),
        ("attribute,cost\nTSH,$1\nNa,£1\n", "mixes the currencies"),
        ("attribute;cost\nTSH;1.250\nNa;4\n", "thousands"),
        ("attribute,cost,bundle\nTSH,8,B\nNa,9,B\n", "“B” has two prices"),
        ("attribute,cost,bundle\nTSH,8,\nNa,9,TSH\n", "a bundle and another test"),
        ("attribute,cost,Bundel\nTSH,8,B\nNa,8,B\n", "no column “Bundel”. Rename it “bundle”"),
        ("name,amount\nTSH,1\n", "needs “attribute” and “cost”"),
        (GROUPED + "TSH,A,5,3\nNa,a,5,4\n", "“A” has two shared fees"),
        (GROUPED + "TSH,A,5,\nNa,A,5,4\n", "no further_cost"),
        (GROUPED + "TSH,A,3,5\nNa,,1,1\n", "above its first_cost"),
        (GROUPED + "TSH,,5,3\nNa,,1,1\n", "no group"),
        ("attribute,cost,needs\nTSH,,Na\nNa,,TSH\n", "from itself"),
        ("attribute,cost,status\nTSH,1,maybe\nNa,1,\n", "status of “TSH”"),
    ],
)
def test_a_doubtful_tariff_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("write", [workbook, csv_bytes])
@pytest.mark.parametrize("key", ["pima", "hypothyroid"])
def test_a_downloaded_tariff_reads_back_the_same(key, write):
    data, tariff = load_example(key)
    names = data.cohort.names
    assert read_tariff(write(tariff_frame(tariff, names)), "prices", names) == tariff


def test_a_template_is_refused_until_it_is_filled():
    template = tariff_frame(Tariff(), ["TSH", "=T3"])
    with pytest.raises(InputError, match="“TSH” has no price"):
        read_tariff(workbook(template), "prices", ["TSH", "=T3"])
    filled = workbook(template.assign(first_cost=[1.255, 2]))
    assert read_tariff(filled, "prices", ["TSH", "=T3"]).cost(["TSH", "=T3"]) == 326


def test_a_group_however_spelt_charges_its_fee_once():
    tariff = read(GROUPED + "TSH,Blood draw,5,3\nNa,BLOOD-DRAW ,4,2\n")
    assert (tariff.fees, tariff.cost(tariff.prices)) == ({"Blood draw": 200}, 700)


def test_a_bundle_has_one_price():
    tariff = read(
        "test,price,bundle\nHb,8,Blood count\nWBC,,blood count\nK,3,\n", ["Hb", "WBC", "K"]
    )
    assert [tariff.cost(p) for p in (["WBC"], ["Hb", "WBC"], ["Hb", "K"])] == [800, 800, 1100]


LABORATORY = """test,price,bundle,group,further_cost
Age,0,,,
HGB,11,FBC,Blood draw,6
PLT,,fbc,,
ALB,17,Chemistry,Blood draw,12
ALT,17,Chemistry,Blood draw,12
CA125,23,,Blood draw,18
HE4,43,,Blood draw,38
"""
ANALYTES = ("Age", "HGB", "PLT", "ALB", "ALT", "CA125", "HE4")


@pytest.mark.parametrize(
    ("panel", "orders", "size", "cents"),
    [
        (["HGB", "PLT"], ["FBC"], "1 order, 2 values", 1100),
        (["HGB", "ALB", "ALT"], ["FBC", "Chemistry"], "2 orders, 3 values", 2300),
        (["Age", "HE4", "CA125"], ["HE4", "CA125"], "2 orders, 3 values", 6100),
        (ANALYTES, ["FBC", "Chemistry", "CA125", "HE4"], "4 orders, 7 values", 7900),
    ],
)
def test_bundles_and_single_tests_share_a_fee(panel, orders, size, cents):
    tariff = read(LABORATORY, ANALYTES)
    assert [order.item for order in tariff.orders(panel)] == orders
    assert (tariff.size(panel), tariff.cost(panel)) == (size, cents)
    assert sorted(name for line in tariff.items(panel) for name in line.values) == sorted(panel)


def test_a_bill_has_one_line_an_order():
    bill = read(LABORATORY, ANALYTES).bill(["HGB", "ALB", "PLT"])
    assert [(line.item, line.cents, line.note) for line in bill] == [
        ("FBC", 600, "2 values: “HGB” and “PLT”"),
        ("Shared fee: Blood draw", 500, "Paid once for “FBC” and “Chemistry”"),
        ("Chemistry", 1200, "1 value: “ALB”"),
    ]


def test_a_fee_whose_tests_add_nothing_is_one_order():
    tariff = Tariff({"hb": Price(0, "count"), "wbc": Price(0, "count")}, {"count": 800})
    assert [(o.item, o.cents, o.values) for o in tariff.orders(["hb", "wbc"])] == [
        ("count", 800, ("hb", "wbc"))
    ]


def test_bundles_survive_a_download():
    tariff = read(LABORATORY, ANALYTES)
    again = read_tariff(workbook(tariff_frame(tariff, ANALYTES)), "prices", ANALYTES)
    assert (again, again.notices) == (tariff, ())


def test_the_template_has_every_column():
    columns = "attribute group first_cost further_cost status needs bundle currency"
    assert list(tariff_frame(Tariff(), ["TSH"])) == columns.split()


def test_columns_that_are_not_used_are_named():
    tariff = read("test,cost,Fasting surcharge,Notes,\nTSH,2,1,,x\nNa,1,0,,\n")
    assert "without “Fasting surcharge” and “column 5”" in tariff.notices[0]
    assert tariff == read("test,cost\nTSH,2\nNa,1\n")


@pytest.mark.parametrize("text", ["5,50", "5.50", "5,5", " €5.50", "5,50 EUR"])
def test_a_typed_price_takes_either_decimal_mark(text):
    assert parse_amount("TSH", text) == 550


@pytest.mark.parametrize("text", ["1,250", "1.250", "five", "-1", "<5"])
def test_a_typed_price_in_doubt_is_refused(text):
    with pytest.raises(InputError, match=text):
        parse_amount("TSH", text)
