"""`games`: what there is to play. It prints text and makes no result, so the command line calls it directly."""
