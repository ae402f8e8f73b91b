"""What diagnoses new patients without the rest of the study."""

RECORDS = {
    "Learnt": "classes tests choices options steps",
    "Ranges": "attributes lowest low median high highest seen",
    "Background": "model values shares",
    "PanelPredictor": "name learnt background prototypes card ranges cost",
    "ProtocolPredictor": "name learnt protocol ranges stage_ranges",
}
