"""Kitchen step 6: chips that are not data-centre GPUs, and the hall where models are trained."""
