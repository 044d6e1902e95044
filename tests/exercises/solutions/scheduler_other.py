"""Two queues, each first come, first served."""


def priority(request):
    return request.expected_output_tokens > 150, request.arrival_s
