def total(lines):
    cents = sum(line.cents for line in lines)
    return round_half_even(cents)
