"""The planner's page, against the command line."""

import csv
import json
import re
import shlex
from hashlib import sha256
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from inferlab import load_model
from inferlab.cli.main import main
from inferlab.planner import read_scenario
from tests.calibration.result_files import SECRET, VLLM_LOG, appended, vllm_result
from tests.catalog import folders

GGUF = Path(folders.__file__).with_name("samples") / "llama-Q4_K_M.gguf"
CONFIG = {
    "model_type": "llama",
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_hidden_layers": 16,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
    "vocab_size": 32000,
    "max_position_embeddings": 8192,
}
# Two GPUs at most and a few seconds of traffic, so that a search is over at once.
SMALL = {"use_h200": False, "use_b200": False, "max_gpus": 2, "precision": "bf16"}
SMALL |= {"model": "qwen3-1.7b", "rate_per_s": 2, "duration_s": 5, "sustained": False}
SMALL |= {"extras": True}
DROP = """(page, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  page.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def trace(requests=30):
    random = Random(7)
    rows = (
        f"{i * 0.4:.1f},{random.randint(50, 900)},{random.randint(5, 40)}" for i in range(requests)
    )
    return "\r\n".join(["\ufefftime_s,input_tokens,output_tokens", *rows])


class Planner:
    def __init__(self, tab):
        self.tab, self.page = tab, tab.page
        self.root = tab.page.locator(".planner")
        self.headline = self.root.locator(".plan-answer h2")
        self.problem = self.root.locator(".problem:not(:empty)")

    def go(self, **settings):
        query = urlencode({f"scenario.{name}": value for name, value in settings.items()})
        self.tab.go(f"#/planner?v=1&{query}")

    def drop(self, files):
        self.page.locator("article").evaluate(DROP, files)

    def given(self, *names):
        expect(self.root.locator(".plan-file:visible b")).to_have_text(list(names))
        self.tab.settle()

    def type(self, name, text):
        self.root.locator(f'[name="{name}"]').fill(text)
        self.page.keyboard.press("Enter")
        self.tab.settle()

    def saved(self, what, folder):
        with self.page.expect_download() as download:
            self.page.click(f'[data-action="save-{what}"]')
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def shown(self):
        return self.root.locator('.plan-ranking [name="plan"]').evaluate_all(
            "radios => radios.filter(r => /^Plan/.test(r.ariaLabel)).map(r => r.value)"
        )

    def line(self, name):
        return shlex.split(self.root.locator(f'[data-line="{name}"] code').text_content())


@pytest.fixture
def planner(shared_tab):
    shared_tab.faults.clear()
    yield Planner(shared_tab)
    assert shared_tab.faults == []


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        assert not main([*words, "--json"])
        return json.loads(capsys.readouterr().out)

    return run


def drop_config_and_trace(planner, folder):
    files = {"mine.json": json.dumps(CONFIG), "monday.csv": trace()}
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    planner.go(**SMALL)
    planner.drop(files)
    planner.given(*files)
    return files


def assert_same_plans(planner, report, folder):
    expected = report["plans"]
    assert expected
    assert planner.shown() == [plan["id"] for plan in expected]
    saved = json.loads(planner.saved("json", folder).read_text(encoding="utf-8"))
    for ours, theirs in zip(saved["plans"], expected, strict=True):
        assert ours["simulate_args"] == theirs["simulate_args"]
        for key in ("dollars_per_hour", "ttft_s", "tpot_s", "api_break_even_load"):
            assert ours[key] == pytest.approx(theirs[key])
    expect(planner.headline).to_contain_text(f"${expected[0]['dollars_per_hour'] * 730:,.0f}")


def test_a_dropped_config_and_trace_give_the_plans_of_the_command_line(planner, command, tmp_path):
    files = drop_config_and_trace(planner, tmp_path)
    flags = "--ttft 1 --tpot 0.04 --precision bf16 --kv-precision bf16 --gpu a100,h100 --max-gpus 2"
    flags += " --no-sustained --api-input 0.6 --api-cached 0.3 --api-output 0.8"
    report = command("plan", "mine.json", "--trace", "monday.csv", *flags.split())
    assert_same_plans(planner, report, tmp_path)
    assert command(*planner.line("plan")[1:])["plans"] == report["plans"]

    # A reload starts a Python that has neither file, and must be sent them again.
    planner.type("api_input", "2,5")
    expect(planner.page).to_have_url(re.compile(r"api_input=2\.5"))
    planner.tab.reload()
    planner.given(*files)
    assert planner.shown() == [plan["id"] for plan in report["plans"]]


def test_a_scenario_goes_from_the_command_line_to_the_page_and_back(planner, command, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps(CONFIG))
    (tmp_path / "monday.csv").write_bytes(trace().encode())
    flags = "--gpu h100,ours --gpu-memory 24 --gpu-bandwidth 900 --gpu-tflops bf16=150,fp8=300"
    flags += " --rent h100=1.99,ours=0.55 --tpot 0.035 --max-gpus 2 --spare --no-sustained"
    flags += " --trace monday.csv --trace-speedup 1.5 --save-scenario sent.json"
    report = command("plan", "mine.json", *flags.split())
    planner.go(**SMALL)
    planner.page.get_by_label("Open a scenario").set_input_files(tmp_path / "sent.json")
    planner.given("mine", "monday.csv")
    planner.page.click("[data-action=extras]")
    planner.tab.settle()
    assert_same_plans(planner, report, tmp_path)
    returned = planner.saved("scenario", tmp_path)
    assert json.loads(returned.read_bytes()) == json.loads((tmp_path / "sent.json").read_bytes())
    assert command(*planner.line("plan")[1:])["plans"] == report["plans"]


def test_cancel_leaves_estimates_marked_as_such_and_the_search_can_resume(planner, tmp_path):
    planner.go(model="llama-3.1-70b")
    expect(planner.headline).to_contain_text("Rent")
    # In the page, so that Cancel comes as soon as the estimates do.
    planner.root.evaluate(
        """root => new MutationObserver((_, observer) => {
          if (root.dataset.phase !== "working") return;
          observer.disconnect();
          root.querySelector("[data-action=cancel]").click();
        }).observe(root, {attributeFilter: ["data-phase"]})"""
    )
    planner.type("input_tokens", "700")
    expect(planner.root).to_have_attribute("data-phase", "cancelled")
    expect(planner.headline).to_contain_text("Perhaps")
    expect(planner.root.locator(".plan-status")).to_contain_text("not yet confirmed")
    planner.page.click("[data-action=extras]")
    expect(planner.root.locator("[data-standing=estimated]").first).to_be_visible()
    # The slice that was running at Cancel may have confirmed a plan, but the search stays stopped.
    expect(planner.root).to_have_attribute("data-phase", "cancelled")
    assert planner.saved("csv", tmp_path).name == "unfinished-plans.csv"
    planner.page.click('[data-figure="plan_frontier"] [data-action="link"]')
    planner.page.click("[data-action=resume]")
    expect(planner.root.locator("[data-standing=confirmed]").first).to_be_visible()
    expect(planner.root.locator("[data-figure=plan_frontier] .link-panel")).to_be_visible()
    planner.page.click("[data-action=cancel]")
    assert planner.shown()


def test_a_hostile_name_stays_text(planner, tmp_path):
    name = "=1+1 <img src=x onerror=alert(1)> $(date) 'q'"
    planner.go(**SMALL)
    planner.drop({f"{name}.json": json.dumps(CONFIG)})
    planner.given(f"{name}.json")
    expect(planner.root.locator(".plan-asked")).to_contain_text(name)
    assert planner.root.locator("img").count() == 0
    assert planner.line("vllm")[2] == f"./{name}"
    assert planner.line("plan")[2] == f"./{name}.json"
    with planner.saved("csv", tmp_path).open(encoding="utf-8-sig") as table:
        assert {row["model"] for row in csv.DictReader(table)} == {f"'{name}"}


def test_bad_input_is_named_and_loses_nothing(planner):
    planner.go(**SMALL)
    before = planner.shown()
    planner.drop({"config.json": '{"model_type": "llama",}'})
    expect(planner.problem).to_contain_text("line 1")
    planner.type("output_tokens", "many")
    expect(planner.problem).to_contain_text("Mean reply: “many” is not a number")
    assert planner.shown() == before
    expect(planner.root).to_have_attribute("data-phase", "done")

    planner.drop({"days.csv": "time,input,output\n01/02/2024 10:00,9,9\n02/02/2024 10:00,9,9"})
    expect(planner.problem).to_contain_text("give the date order")
    planner.root.locator('[name="date_order"]').select_option("dmy")
    expect(planner.root.locator("[data-field=trace]")).to_contain_text("2 requests")

    planner.go(**SMALL, trace="0123456789ab", trace_name="elsewhere.csv")
    expect(planner.problem).to_contain_text("the log “elsewhere.csv”")
    expect(planner.root.locator(".plan-log")).to_be_hidden()
    expect(planner.root.locator(".plan-status")).not_to_contain_text("Confirmed")


def test_when_nothing_passes_it_says_what_blocks(planner):
    planner.go(**SMALL, tpot_s=0.2)
    expect(planner.headline).to_have_text("No plan meets the TPOT target.")
    expect(planner.root.locator(".plan-answer")).to_contain_text("times the target of 200 µs")
    assert planner.shown() == []


def test_a_figure_opens_in_python_with_the_users_files(planner, command, tmp_path):
    files = drop_config_and_trace(planner, tmp_path)
    best = command(*planner.line("plan")[1:])["plans"][0]
    run = command("simulate", "mine.json", "--trace", "monday.csv", *best["simulate_args"])
    page = planner.page
    page.click('[data-figure="plan_frontier"] [data-action="python"]')
    expect(page.locator(".guest")).to_contain_text("It comes with scenario.json")
    page.locator(".cm-content:visible").press("Control+Enter")
    planner.tab.settle()
    printed = page.locator(".transcript .entry").last.locator(".printed").inner_text()
    values = dict(line.split(" = ") for line in printed.splitlines())
    rent, tpot_s = values["plan1.dollars_per_month"], values["plan1.tpot_s.p90"]
    assert float(rent) == pytest.approx(730 * best["dollars_per_hour"])
    assert float(tpot_s) == pytest.approx(run["tpot_s"]["p90"], rel=1e-5)
    page.locator(".guest").get_by_role("link", name="What does more speed cost?").click()
    planner.given(*files)
    expect(page.locator('[data-figure="plan_frontier"]')).to_be_in_viewport()


def test_back_undoes_each_change_and_forward_makes_it_again(planner):
    page, reply = planner.page, planner.root.locator('[name="output_tokens"]')
    planner.go(**SMALL)
    first, asked = reply.input_value(), planner.line("plan")
    planner.root.evaluate("root => root.dataset.same = 'yes'")
    for text in ("33", "many", "44", "lots"):  # What is refused is no step.
        planner.type("output_tokens", text)
    for travel, value in (("back", "33"), ("back", first), ("forward", "33"), ("back", first)):
        page.evaluate(f"history.{travel}()")
        expect(reply).to_have_value(value)
        planner.tab.settle()
    assert planner.line("plan") == asked
    expect(planner.problem).to_have_count(0)
    expect(planner.root).to_have_attribute("data-same", "yes")
    page.go_back()
    expect(page).to_have_url(re.compile("#/blank"))


def test_saving_straight_after_typing_saves_what_was_typed(planner, tmp_path):
    planner.go(**SMALL)
    planner.root.locator('[name="api_input"]').fill("7")
    assert json.loads(planner.saved("scenario", tmp_path).read_bytes())["api"]["input"] == 7
    planner.root.locator('[name="rent_h100"]').fill("0.5")
    saved = json.loads(planner.saved("json", tmp_path).read_bytes())
    assert (saved["done"], saved["plans"][0]["dollars_per_hour"]) == (True, 0.5)


def test_another_model_does_not_launch_under_the_last_ones_id(planner):
    planner.go(**SMALL, model_id="ours/tuned")
    assert planner.line("vllm")[2] == "ours/tuned"
    planner.root.locator('[name="model"]').select_option("llama-3.1-8b")
    planner.tab.settle()
    assert "llama-3.1-8b" in planner.line("vllm")[2].lower()


def test_the_trace_that_a_link_asks_for_keeps_the_links_settings(planner):
    text = trace(12)
    key = sha256(text.encode()).hexdigest()[:12]
    planner.go(**SMALL, trace=key, trace_name="sent.csv", speedup=2, time_unit="s")
    expect(planner.problem).to_contain_text("Open it again")
    folder = dict.fromkeys(("tokenizer.json", "generation_config.json", "README.md"), "{}")
    planner.drop(folder | {"config.json": json.dumps(CONFIG), "sent.csv": text})
    planner.given("config.json", "sent.csv")
    assert {"--trace-speedup", "--time-unit"} <= set(planner.line("plan"))


def test_a_question_survives_the_sites_own_link_and_a_reset(planner):
    planner.go(**SMALL, max_context_tokens="8k")
    expect(planner.problem).to_contain_text("“8k” means 8,000 tokens")
    expect(planner.page).to_have_url(re.compile(r"\?v=2&.*max_context_tokens=8000"))
    asked = planner.line("plan")
    planner.page.get_by_role("link", name="a known error").click()
    planner.page.locator('.page-accuracy a[href="#/planner"]').first.click()
    expect(planner.headline).to_contain_text("1 ×")
    planner.tab.settle()
    assert planner.line("plan") == asked
    planner.page.click("[data-action=reset]")
    planner.tab.settle()
    assert "llama-3.1-70b" in planner.line("plan")
    planner.page.click("[data-action=undo-reset]")
    planner.tab.settle()
    assert planner.line("plan") == asked


def test_a_chosen_folder_is_sized_by_its_headers_as_on_the_command_line(planner, tmp_path):
    listed = folders.tensors(folders.three_bits)
    unknown = {"quantization_config": {"quant_method": "aqlm"}}
    folder = folders.write_folder(tmp_path / "tuned-1.5b", listed, **unknown)
    planner.go(**SMALL)
    planner.root.locator("input[webkitdirectory]").set_input_files(folder)
    planner.given("tuned-1.5b")
    expect(planner.root.locator("[data-field=config]")).to_contain_text("in aqlm INT3")
    saved = read_scenario(planner.saved("scenario", tmp_path).read_bytes())
    assert saved.load_model() == load_model(folder)

    (folder / "model-00002-of-00002.safetensors").unlink()
    planner.root.locator("input[webkitdirectory]").set_input_files(folder)
    expect(planner.problem).to_contain_text("is missing. Finish the download")
    planner.root.locator("[data-field=config] input[multiple]").set_input_files(GGUF)
    planner.given(GGUF.name)
    expect(planner.root.locator("[data-field=config]")).to_contain_text("5.11 MB in Q4_K")


def test_a_scheme_that_is_not_understood_asks_for_its_size(planner):
    planner.go(**SMALL)
    planner.drop(
        {"mine.json": json.dumps(CONFIG | {"quantization_config": {"quant_method": "hqq"}})}
    )
    expect(planner.problem).to_contain_text('"hqq" is not understood')
    planner.type("weights_size", "900")
    expect(planner.problem).to_contain_text("900 GB cannot be the weights")
    planner.type("weights_size", "800 MB")
    planner.given("mine.json")
    expect(planner.root.locator("[data-field=config]")).to_contain_text("800 MB in hqq")


def test_a_model_and_a_device_are_found_by_typing(planner):
    planner.go(**SMALL)
    planner.root.get_by_role("combobox", name="Search by name").fill("Qwen/Qwen3-0.6B-FP8")
    planner.page.keyboard.press("Enter")
    planner.root.get_by_role("combobox", name="Add a device").fill("5090")
    planner.page.keyboard.type("\n0.01\n")
    planner.tab.settle()
    assert planner.line("vllm")[2] == "Qwen/Qwen3-0.6B-FP8"
    expect(planner.headline).to_contain_text("RTX 5090")


def test_the_question_at_the_top_and_the_extras_on_request(planner, command):
    planner.go(**SMALL | {"extras": False, "duration_s": 1, "tpot_s": 6})
    sweep = planner.root.locator('[data-figure="plan_sweep"]')
    expect(sweep).to_be_hidden()
    planner.page.click("[data-action=extras]")
    expect(sweep).to_be_visible()
    planner.page.click("[data-action=extras]")
    expect(sweep).to_be_hidden()
    planner.page.get_by_label("Most traffic on my GPUs").click()
    planner.type("fleet_gpus", "1")
    [best] = command(*planner.line("plan")[1:])["plans"]
    expect(planner.headline).to_have_text(f"Up to {best['max_rate_per_s']:g} requests a second.")


def test_a_link_to_a_figure_opens_the_extras(planner):
    query = urlencode({f"scenario.{name}": SMALL[name] for name in SMALL if name != "extras"})
    planner.tab.go(f"#/planner?v=1&at=plan_bill&{query}")
    expect(planner.root.locator('[data-figure="plan_bill"]')).to_be_in_viewport()


def test_plan_measure_drop_and_plan_again_gives_the_command_lines_plan(planner, command, tmp_path):
    runs = appended(*(vllm_result(n, 200 + 9 * n, 22 + 0.4 * n) for n in (2, 16, 64)))
    (tmp_path / "runs.json").write_text(runs)
    planner.go(**SMALL | {"model": "llama-3.1-8b", "kv_precision": "bf16", "extras": False})
    card = planner.root.locator(".plan-benchmark")
    planner.drop({"runs.json": runs, "server.log": VLLM_LOG})
    expect(card.locator(".problem").last).to_contain_text("do not name the GPU")
    card.get_by_role("button", name="They ran on plan 1").click()
    expect(card.locator(".problem").last).to_contain_text("tp was 2, and not 1")
    card.get_by_role("button", name="Remove server.log").click()
    expect(card.locator("ol > li[data-verdict=slower]")).to_have_count(3)
    planner.page.reload()
    planner.tab.settle()
    expect(card.locator("h3")).to_have_text("All 3 runs are slower than usual.")
    card.locator("[data-action=use-calibration]").click()
    planner.tab.settle()
    scenario = planner.saved("scenario", tmp_path)
    assert SECRET not in planner.page.evaluate("JSON.stringify(sessionStorage)")
    gpu = card.locator("[name=gpu]").input_value()
    factors = command("calibrate", "llama-3.1-8b", "runs.json", "--gpu", gpu)["factors"]
    stored = read_scenario(scenario.read_bytes()).calibration
    assert stored.factors == pytest.approx(factors, rel=1e-3)
    (expected,) = command("plan", "--scenario", str(scenario), "--quick")["plans"]
    (shown,) = json.loads(planner.saved("json", tmp_path).read_text())["plans"]
    assert shown["id"] == expected["id"]
    assert shown["tpot_s"] == pytest.approx(expected["tpot_s"])
    card.get_by_role("button", name="Remove runs.json").click()


def test_figures_join_the_page_on_request_with_their_settings_shown(planner):
    planner.tab.go("#/planner?v=2&scenario.max_gpus=2&scenario.model=llama-3.1-8b")
    expect(planner.root.locator("figure[data-figure]")).to_have_count(1)
    planner.page.get_by_role("button", name="Compare other plans").click()
    expect(planner.root.locator('[name="latency"][value="tpot"]')).to_be_checked()


def test_the_schedule_takes_a_cold_start_and_refuses_a_bad_one_beside_its_own_box(planner):
    planner.go(**SMALL)
    rows = (f"{300 * i},500,20" for i in range(72))
    planner.drop({"day.csv": "\n".join(["time_s,input_tokens,output_tokens", *rows])})
    planner.given("day.csv")
    figure = planner.root.locator('[data-figure="plan_schedule"]')
    box = figure.locator('[name="cold_start_s"]')
    box.fill("1200")
    box.press("Enter")
    expect(figure).to_contain_text("20 min")
    box.fill("soon")
    box.press("Enter")
    expect(figure.locator(".problem")).to_contain_text("Cold start")
