"""The words of each incident. Numbers in braces come from its run: see `debrief.py`."""

from typing import NamedTuple

from inferlab.course.figure import PageLink


class Story(NamedTuple):
    service: str
    title: str  # the complaint in a few words, and never the cause
    complaint: str
    changes: tuple[str, ...]  # newest first. Some have nothing to do with it
    prompt: tuple[str, str, str]  # how every prompt starts, and how two of them go on
    happened: str
    shown_by: str
    lesson: PageLink


_BATCHING = PageLink("Batching, scheduling and paging", "/modules/m04")
_CACHING = PageLink("KV cache management and offload", "/modules/m08")
_DISAGGREGATION = PageLink("Prefill-decode disaggregation", "/modules/m07")

STORIES = {
    "maths_tutor": Story(
        "Maths tutor",
        "Replies freeze half way",
        "Students say that an answer starts, stops for many seconds, and then goes on.",
        (
            "Today: the tutor now shows every step of its working.",
            "Yesterday: the router was upgraded.",
            "Last month: an embedding model that shared this GPU moved to another machine.",
        ),
        ("", "Solve 3x + 7 = 22.", "Why is the square root of 2 irrational?"),
        "Replies became five times as long, and each one's KV cache grows as it is written. The "
        "pool had only {kv_tokens} tokens, because the engine could use just 65% of the GPU. When "
        "the pool ran out, the engine preempted requests, and later computed their KV cache again.",
        "KV usage reached {peak_kv}, and was near that for most of the time afterwards. There were "
        "{preemptions} preemptions, and the longest pause in a reply was {pause}.",
        _BATCHING,
    ),
    "shop_assistant": Story(
        "Shop assistant",
        "It was fast this morning",
        "Customers now wait a long time for the first word. There are no more of them than usual.",
        (
            "Today: the assistant can now say whether the shop is open.",
            "Today: the GPU driver got a security update.",
            "Last week: the returns policy was added to the system prompt.",
        ),
        (
            "You are the shop's assistant. Here is the catalogue: […]",
            "Do you have these boots in size 40?",
            "Where is my parcel?",
        ),
        "A release put the time of day at the top of the prompt. The prefix cache matches from the "
        "first token, so one changed token made the whole system prompt new. Every request then "
        "needed a prefill of about {prompt} tokens. Put the text that changes last.",
        "The prefix hit rate fell from over 90% to {hit_rate}, while traffic and prompt lengths "
        "stayed the same. Two prompts side by side showed why.",
        _CACHING,
    ),
    "study_chat": Story(
        "Study chat",
        "Long chats get slower with every turn",
        "The first questions are answered at once. Later in a chat, each answer is slow to start.",
        (
            "Yesterday: the service grew from one replica to four, behind a router.",
            "Last week: students can paste a page of notes with each question.",
        ),
        ("", "[11 earlier turns] And what about mitosis?", "[4 earlier turns] Quiz me on this."),
        "Each turn repeats the whole chat, and its KV cache is on the replica that served the last "
        "turn. Round-robin routing sent the next turn somewhere else, so the history was computed "
        "again. A cache-aware router sends a chat back to the same replica.",
        "Prompts had {prompt} tokens on average, and nearly all of that was earlier turns. But the "
        "prefix hit rate was only {hit_rate}.",
        _CACHING,
    ),
    "writing_helper": Story(
        "Writing helper",
        "Everybody's reply stutters at once",
        "Several times a minute, all replies stop together for a second or two. The averages look "
        "normal.",
        (
            "Today: users can attach a whole manuscript.",
            "Last week: the KV cache was changed to FP8.",
            "Last month: the launch line was copied from an offline batch job.",
        ),
        ("", "Make this paragraph shorter: […]", "Find the plot holes in this novel: […]"),
        "The token budget let a long prompt go through in one step. Every other request gets one "
        "token per step, so all of them waited for it. A smaller budget cuts the prompt into "
        "chunks, and the other replies go on between them.",
        "The longest ITL jumped to {pause} at the same moments as steps of up to {largest_step} "
        "tokens. TPOT is a mean over the reply, so it hid the pauses.",
        _DISAGGREGATION,
    ),
    "translator": Story(
        "Translator",
        "A long wait, then a fast reply",
        "Users wait up to a minute for a translation to start. Once it starts, it is very quick.",
        (
            "Today: the translator was opened to all staff.",
            "Yesterday: a new glossary of company terms was loaded.",
            "Last month: the service was set up for a trial with ten users.",
        ),
        ("", "Translate into Polish: […]", "Translate into Korean: […]"),
        "The engine could run only 8 requests at once, and the rest queued. Decode is "
        "memory-bound, so the GPU could have served several times as many at almost the same TPOT.",
        "Running requests stayed at exactly {running}, while up to {waiting} waited. KV usage "
        "never passed {peak_kv}, and TPOT was only {tpot}.",
        _BATCHING,
    ),
    "contract_search": Story(
        "Contract search",
        "Four GPUs, and still a queue",
        "Lawyers wait longer and longer for an answer to start. Finance says that the GPUs look "
        "mostly idle.",
        (
            "Today: each question now retrieves more passages.",
            "Last week: the network cards got new firmware.",
            "Last month: the fleet was sized with a benchmark of short prompts and long replies.",
        ),
        ("", "[passages] Can we end this lease early?", "[passages] Who is liable for delays?"),
        "Prompts grew to about {prompt} tokens and replies stayed short, so nearly all the work "
        "was prefill. Only one of the four replicas did prefill. The right ratio follows from the "
        "traffic, and must change when the traffic does.",
        "Up to {waiting} requests waited in the prefill pool. The decode pool had no queue, and "
        "its KV cache was almost empty.",
        _DISAGGREGATION,
    ),
    "story_writer": Story(
        "Story writer",
        "It slows down when it is popular",
        "At night, text streams faster than ever. At busy times it is slower than last week.",
        (
            "Today: the app was featured in a newsletter.",
            "Monday: a speed-up was released, after a benchmark with one user.",
            "Last week: the default temperature was raised.",
        ),
        ("", "Write a story about a lighthouse.", "Write a mystery set on a night train."),
        "Each step checked 7 draft tokens for every request, and most were rejected. With a small "
        "batch that arithmetic is free, because the step waits for memory. With a large batch the "
        "step is compute-bound, so rejected drafts cost real time. Draft fewer tokens, or none.",
        "TPOT rose to {tpot} as the batch grew to {running} requests, and only {accepted} of the "
        "draft tokens were accepted. There was no queue.",
        PageLink("Speculative decoding", "/modules/m06"),
    ),
    "meeting_notes": Story(
        "Meeting notes",
        "The new machine is slower than the old one",
        "Summaries crawl whenever many meetings end together. The launch line has not changed.",
        (
            "Yesterday: the service moved to a cheaper machine with four H100 cards.",
            "Last week: summaries now end with a list of actions.",
        ),
        ("", "Summarise this meeting: […]", "List what was decided in this call: […]"),
        "Tensor parallelism does two all-reduces in every layer. These GPUs have no NVLink, so "
        "that traffic crossed PCIe. The model fits on one GPU, and separate replicas do not need "
        "to talk to each other at all.",
        "The machine had only PCIe between its GPUs, and all-reduce took {all_reduce} of a prefill "
        "step. The start-up log warned about it too.",
        PageLink("Sharding a model", "/modules/m03"),
    ),
    "code_review": Story(
        "Code review",
        "The new model never comes up",
        "Every request fails. The server starts, loads the model, exits, and starts again.",
        (
            "Today: the service moved to a newer, smaller model.",
            "Today: the container image was rebuilt.",
            "Last week: the gateway now refuses requests of more than 24,000 tokens.",
        ),
        ("", "Review this change: […]", "Is this function safe to call twice? […]"),
        "With no --max-model-len, vLLM takes the model's own limit of {context} tokens. It does "
        "not start unless the KV cache can hold one request of that length. The weights fitted "
        "easily, and no real request was nearly that long.",
        "There were no metrics, because the server never ran. The last line of the start-up log "
        "gave the memory that one request needs, and the memory that was available.",
        PageLink("Inference and the KV cache", "/modules/m02"),
    ),
    "ticket_sorter": Story(
        "Ticket sorter",
        "A short outage that never ended",
        "One replica crashed, and was back in 18 seconds. Both are up now, but nearly every "
        "request still fails.",
        (
            "Today: one replica was restarted after a hardware error.",
            "Last week: the client library was upgraded, with its default settings.",
            "Last month: a gateway was added. It does not tell the engine when a client leaves.",
            "Last month: for privacy, each attempt gets a random cache_salt, so none shares a "
            "cached prefix.",
        ),
        ("", "Which team should get this thread? […]", "How urgent is this thread? […]"),
        "During the outage a queue formed, and clients timed out. Each one sent its request three "
        "more times, while the engines still worked on the copies that nobody was waiting for. "
        "That load kept the queue long after the replica came back. A limit on the queue refuses "
        "extra work at once, so what is admitted can finish in time. Also stop the retries, or "
        "give clients a longer timeout. Backoff alone only delays the same extra work.",
        "New requests stayed level, but the gateway sent {attempts} attempts for each one. The "
        "engines kept finishing requests, while {failed} of users got an error.",
        PageLink("Large fleets", "/modules/m16"),
    ),
    "news_digest": Story(
        "News digest",
        "Everything is slow today",
        "Digests are slow to start and slow to stream, and it is getting worse by the minute.",
        (
            "Today: a second newspaper started to use the service.",
            "Yesterday: the token budget was tuned.",
            "Last week: the KV cache was changed to FP8.",
        ),
        ("", "Sum up these articles on the election: […]", "Sum up today's match reports: […]"),
        "Traffic tripled, and nothing was set wrongly. The prompts share no text, the weights and "
        "the KV cache are already in FP8, and prefill kept the GPUs busy. No flag adds compute. "
        "A queue limit would only choose who fails, so the fix is more replicas.",
        "Arrivals rose, but prompt tokens computed stopped at about {prefill_rate} per second. "
        "The queue grew steadily, to {waiting} requests.",
        PageLink("Measuring a server", "/modules/m12"),
    ),
}
