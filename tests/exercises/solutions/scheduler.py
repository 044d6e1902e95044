def priority(request):
    job_s = request.prompt_tokens / 25_000 + request.expected_output_tokens * 0.012
    return request.arrival_s + 1.5 * job_s
