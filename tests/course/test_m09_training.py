"""Module 09's claims, against the model run token by token and arithmetic done here."""

from math import exp, log
from operator import le
from statistics import fmean

import numpy as np
import pytest

from inferlab.course.lessons.m09_training.questions import QUESTIONS
from inferlab.nn import tokenizer
from inferlab.nn.kernels.quantise import quantised
from inferlab.nn.sampling import generate, probabilities
from inferlab.nn.shipped import load
from inferlab.nn.transformer import forward
from inferlab.nn.tuning.reward import leashed
from tests.figures import guessed, readouts, run

LESSON = "m09_training"


def test_fine_tuning_averages_the_same_losses_over_the_reply_alone():
    result = run(LESSON, "training_signals", order="a tea")
    tokens = [*tokenizer.prompt("a tea"), *tokenizer.encode("yes chef, a tea, on the way!")]
    tokens.append(tokenizer.END)
    losses = [
        -log(probabilities(forward(load("target"), tokens[:at]).logits[-1])[tokens[at]])
        for at in range(1, len(tokens))
    ]
    shown = readouts(result["frames"][1])
    assert shown["Loss on every token"] == f"{fmean(losses):.2f}"
    assert shown["Loss on the reply"] == f"{fmean(losses[3:]):.2f}"
    assert sum(each["advantage"] for each in result["scene"]["samples"]) == pytest.approx(0)


def test_the_reward_model_follows_the_learners_choices():
    usual, opposite = (
        guessed(LESSON, "reward_leash", **chosen)["frames"][-1]["state"]["rewards"]
        for chosen in ({}, {"greeting": "heard", "mood": "calm", "length": "full"})
    )
    for winner, loser in ((0, 2), (0, 3), (5, 4)):
        assert usual[winner] > usual[loser]
        assert opposite[winner] < opposite[loser]


def test_a_weak_penalty_lets_the_model_drop_the_order():
    tight, loose = (guessed(LESSON, "reward_leash", beta=beta)["frames"][-1] for beta in (1, 0.02))
    assert [readouts(each)["Wrong orders"] for each in (tight, loose)] == ["<1%", ">99%"]
    assert ["hacking" in each["caption"] for each in (tight, loose)] == [False, True]


def test_the_default_rank_learns_the_new_style_and_rank_one_does_not():
    enough, one = (run(LESSON, "lora_rank", **chosen)["frames"][0] for chosen in ({}, {"rank": 1}))
    assert readouts(one)["Parameters trained"] == str(64 + 160)
    for frame, learnt in ((enough, True), (one, False)):
        _, wanted, after = frame["state"]["replies"]
        assert (after["tokens"] == wanted["tokens"]) == learnt


def test_fewer_bits_and_larger_groups_mean_more_error_and_then_another_reply():
    fine, grouped, coarse = (
        run(LESSON, "rounded_weights", bits=bits, group=group)["frames"][0]
        for bits, group in ((8, 32), (2, 8), (2, 0))
    )
    errors = [
        float(readouts(each)["Error in the weights"][:-1]) for each in (fine, grouped, coarse)
    ]
    assert errors == sorted(errors)
    assert fine["state"]["after"] == fine["state"]["before"]
    assert coarse["state"]["after"] != coarse["state"]["before"]
    assert readouts(grouped)["Bits per weight, with scales"] == "4"


@pytest.mark.parametrize("bits", [2, 3, 8])
@pytest.mark.parametrize("group", [0, 16])
def test_the_quantised_reply_is_the_one_that_is_generated_token_by_token(bits, group):
    order, small = "a hot pie", quantised(load("target"), bits, group or None)
    [frame] = run(LESSON, "rounded_weights", bits=bits, group=group, order=order)["frames"]
    reply = generate(small, tokenizer.prompt(order), limit=19)
    assert frame["state"]["after"] == tokenizer.pieces(reply)


@pytest.mark.parametrize("chosen", [{}, {"length": "full"}, {"beta": 0.5, "greeting": "heard"}])
def test_the_drawn_scores_give_the_drawn_probabilities(chosen):
    state = guessed(LESSON, "reward_leash", **chosen)["frames"][-1]["state"]
    boosts = [exp(score / chosen.get("beta", 0.05)) for score in state["scores"]]
    assert state["chances"] == pytest.approx([each / sum(boosts) for each in boosts], abs=0.01)
    assert all(map(le, state["scores"], state["rewards"]))


def test_the_guess_is_what_the_figures_own_rule_gives():
    after = leashed(np.array([1e-6, 1 - 1e-6]), np.array([1.0, 0.0]), 0.05)
    assert QUESTIONS["unlikely_reply"].outcome()[0] == pytest.approx(100 * after[0])
