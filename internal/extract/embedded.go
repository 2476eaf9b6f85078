package extract

func fromPlatform(*document) ([]*product, error) { return nil, nil }

func fromAppState(*document) ([]*product, error) { return nil, nil }

func fromAnalytics(*document) ([]*product, error) { return nil, nil }
